#pragma once

#include <qkern/engine/groups/loops.hpp>
#include <qkern/kernels/norm/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

template <NormKind Kind>
inline constexpr Reduction reduction_of = is_centred(Kind)       ? Reduction::Moments
                                          : Kind == NormKind::L1 ? Reduction::Magnitudes
                                                                 : Reduction::Squares;

/// Those that a kind has no use for are null.
struct NormLoops {
  ReduceLoop reduce = nullptr;
  ReduceLoop magnitudes = nullptr;  // Squares can underflow, so only this sum shows that a group is all zeros,
  bool sums_subnormals = true;      // and only on a target that flushes nothing.
  RecentreLoop recentre = nullptr;
  FactorLoop factors = nullptr;
  LoopPair<NormalizeLoop> normalize;
  LoopPair<OverlappedLoop> overlapped;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/norm/loops.inl"
#include <qkern/simd/for_each_target.inl>
