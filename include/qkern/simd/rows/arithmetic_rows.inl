#include <qkern/simd/rows/fixed_point.inl>
#include <qkern/simd/rows/reach.inl>

/// The part of `Rows` that choosing parameters and fixed-point requantization use.
struct ArithmeticRows {
  static ReachRow reach() { return &reach_row; }
  static ColumnReachRow column_reach() { return &column_reach_row; }
  static CodeBoundRow code_bound() { return &code_bound_row; }

  static WidenRow widen_codes(Index bytes, bool is_signed) {
    if (bytes == 1) return is_signed ? &widen_row<std::int8_t> : &widen_row<std::uint8_t>;
    return is_signed ? &widen_row<std::int16_t> : &widen_row<std::uint16_t>;
  }

  static NarrowRow narrow_codes(Index bytes, bool is_signed) {
    if (bytes == 1) return is_signed ? &narrow_row<std::int8_t> : &narrow_row<std::uint8_t>;
    return is_signed ? &narrow_row<std::int16_t> : &narrow_row<std::uint16_t>;
  }

  static RowPair<RescaleRow> rescale(FixedRounding rule) {
    if (rule == FixedRounding::Once) return rescale_rows<FixedRounding::Once>;
    return rule == FixedRounding::TwiceUp ? rescale_rows<FixedRounding::TwiceUp>
                                          : rescale_rows<FixedRounding::TwiceAway>;
  }

 private:
  template <FixedRounding Rule>
  static constexpr RowPair<RescaleRow> rescale_rows = {&rescale_row<Rule, false>, &rescale_row<Rule, true>};
};
