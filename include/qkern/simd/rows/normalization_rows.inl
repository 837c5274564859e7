#include <qkern/engine/groups/reduce.inl>
#include <qkern/simd/places.inl>
#include <qkern/simd/power.inl>

#include <qkern/engine/groups/normalize.inl>
#include <qkern/kernels/lrn/loops.inl>
#include <qkern/kernels/softmax/loops.inl>

/// The part of `Rows` that the normalizations use. These are templates, so that a loop is compiled only if it is used.
struct NormalizationRows {
  static LoopPair<StandardizeLoop> standardize() { return {&standardize_loop<false>, &standardize_loop<true>}; }

  template <Reduction Kind, bool Across>
  static constexpr ReduceLoop reduce = Across ? &reduce_across<Kind> : &reduce_along<Kind>;
  template <Reduction Kind>
  static constexpr RecentreLoop recentre = &recentre_loop<Kind>;
  template <Reduction Kind>
  static constexpr FactorLoop factors = &factor_loop<Kind>;
  template <Formula Kind, bool Across, bool Varying>
  static constexpr NormalizeLoop normalize = &normalize_loop<Kind, Across, Varying>;
  template <Formula Kind, bool Varying, Reduction Sums>
  static constexpr OverlappedLoop overlapped = &overlapped_loop<Kind, Varying, Sums>;
  template <bool Across>
  static constexpr WeightLoop weights = &weight_loop<Across>;
  template <bool Adds>
  static constexpr SquareLoop square = &square_loop<Adds>;

  template <bool Masked>
  static ResponseLoop response(float beta) {
    if (beta == 0.75f) return &response_loop<Masked, PowerOfThreeQuarters>;
    if (beta == 0.5f) return &response_loop<Masked, PowerOfHalf>;
    return beta == 1 ? &response_loop<Masked, PowerOfOne> : &response_loop<Masked, AnyPower>;
  }
};
