#pragma once

#include <qkern/engine/groups/loops.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// A constant, at least 1, times `2^((x - maximum) * rate)`. It sums them as a `ReduceLoop` would. It has time to
/// prefetch the input that lies `ahead` elements further on.
using WeightLoop = void (*)(Runs runs, float* out, float* sums, const float* in, const float* maxima, float rate,
                            Index ahead);

struct SoftmaxLoops {
  ReduceLoop maxima;
  WeightLoop weights;
  FactorLoop factors;
  NormalizeLoop scale;
  OverlappedLoop overlapped;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/softmax/loops.inl"
#include <qkern/simd/for_each_target.inl>
