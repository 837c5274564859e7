#include <qkern/simd/rows/power.inl>

#include <qkern/simd/rows/local_response.inl>
#include <qkern/simd/rows/normalize.inl>

/// The part of `Rows` that the normalizations use.
struct NormalizationRows {
  static RowPair<StandardizeRow> standardize() { return {&standardize_row<false>, &standardize_row<true>}; }
  static MomentsRow moments() { return &moments_row; }
  static RowPair<NormalizeRow> normalize() { return {&normalize_row<false>, &normalize_row<true>}; }
  static SumSquaresRow sum_squares(bool masked) { return masked ? &sum_squares_row<true> : &sum_squares_row<false>; }
  static ResponseRow response(bool masked, float beta) {
    if (beta == 0.75f) return masked ? &response_row<true, ThreeQuarters> : &response_row<false, ThreeQuarters>;
    return masked ? &response_row<true, AnyPower> : &response_row<false, AnyPower>;
  }
};
