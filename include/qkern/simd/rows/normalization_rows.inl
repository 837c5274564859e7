#include <qkern/simd/rows/places.inl>
#include <qkern/simd/rows/power.inl>
#include <qkern/simd/rows/reduce.inl>

#include <qkern/simd/rows/local_response.inl>
#include <qkern/simd/rows/normalize.inl>
#include <qkern/simd/rows/softmax.inl>

/// The part of `Rows` that the normalizations use. These are templates, so that a row is compiled only if it is used.
struct NormalizationRows {
  static RowPair<StandardizeRow> standardize() { return {&standardize_row<false>, &standardize_row<true>}; }

  template <Reduction Kind, bool Across>
  static constexpr ReduceRow reduce = Across ? &reduce_across<Kind> : &reduce_along<Kind>;
  template <Reduction Kind>
  static constexpr RecentreRow recentre = &recentre_row<Kind>;
  template <Reduction Kind>
  static constexpr FactorRow factors = &factor_row<Kind>;
  template <Formula Kind, bool Across, bool Varying>
  static constexpr NormalizeRow normalize = &normalize_row<Kind, Across, Varying>;
  template <Formula Kind, bool Varying, Reduction Sums>
  static constexpr OverlappedRow overlapped = &overlapped_row<Kind, Varying, Sums>;
  template <bool Across>
  static constexpr WeightRow weights = &weight_row<Across>;
  template <bool Adds>
  static constexpr SquareRow square = &square_row<Adds>;

  template <bool Masked>
  static ResponseRow response(float beta) {
    if (beta == 0.75f) return &response_row<Masked, PowerOfThreeQuarters>;
    if (beta == 0.5f) return &response_row<Masked, PowerOfHalf>;
    return beta == 1 ? &response_row<Masked, PowerOfOne> : &response_row<Masked, AnyPower>;
  }
};
