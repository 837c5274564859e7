#include <qkern/kernels/calibrate/loops.inl>
#include <qkern/kernels/requantize/loops.inl>

/// The part of `Rows` that choosing parameters and fixed-point requantization use.
struct ArithmeticRows {
  static ReachLoop reach() { return &reach_loop; }
  static ColumnReachLoop column_reach() { return &column_reach_loop; }
  static CodeBoundLoop code_bound() { return &code_bound_loop; }

  static WidenLoop widen_codes(Index bytes, bool is_signed) {
    if (bytes == 1) return is_signed ? &widen_loop<std::int8_t> : &widen_loop<std::uint8_t>;
    return is_signed ? &widen_loop<std::int16_t> : &widen_loop<std::uint16_t>;
  }

  static NarrowLoop narrow_codes(Index bytes, bool is_signed) {
    if (bytes == 1) return is_signed ? &narrow_loop<std::int8_t> : &narrow_loop<std::uint8_t>;
    return is_signed ? &narrow_loop<std::int16_t> : &narrow_loop<std::uint16_t>;
  }

  static LoopPair<RescaleLoop> rescale(FixedRounding rule) {
    if (rule == FixedRounding::Once) return rescale_loops<FixedRounding::Once>;
    return rule == FixedRounding::TwiceUp ? rescale_loops<FixedRounding::TwiceUp>
                                          : rescale_loops<FixedRounding::TwiceAway>;
  }

 private:
  template <FixedRounding Rule>
  static constexpr LoopPair<RescaleLoop> rescale_loops = {&rescale_loop<Rule, false>, &rescale_loop<Rule, true>};
};
