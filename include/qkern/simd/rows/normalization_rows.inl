#include <qkern/simd/rows/power.inl>
#include <qkern/simd/rows/reduce.inl>

#include <qkern/simd/rows/local_response.inl>
#include <qkern/simd/rows/normalize.inl>

/// The part of `Rows` that the normalizations use.
struct NormalizationRows {
  static RowPair<StandardizeRow> standardize() { return {&standardize_row<false>, &standardize_row<true>}; }
  template <Reduction Kind>
  static ReductionRows reduce() {
    return {&reduce_along<Kind>, &reduce_across<Kind>};
  }
  static RowPair<NormalizeRow> normalize(bool across) {
    if (across) return {&normalize_row<true, false>, &normalize_row<true, true>};
    return {&normalize_row<false, false>, &normalize_row<false, true>};
  }
  static RowPair<ScaleRow> scale(bool across) {
    if (across) return {&scale_row<true, false>, &scale_row<true, true>};
    return {&scale_row<false, false>, &scale_row<false, true>};
  }
  static WeightRow weights(bool across) { return across ? &weight_row<true> : &weight_row<false>; }
  static SumSquaresRow sum_squares(bool masked) { return masked ? &sum_squares_row<true> : &sum_squares_row<false>; }
  static ResponseRow response(bool masked, float beta) {
    if (beta == 0.75f) return masked ? &response_row<true, ThreeQuarters> : &response_row<false, ThreeQuarters>;
    return masked ? &response_row<true, AnyPower> : &response_row<false, AnyPower>;
  }
};
