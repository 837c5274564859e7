#pragma once

#include <qkern/kernels/calibrate/calibrator.hpp>
#include <qkern/simd/ops.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The reach of a whole loop.
using ReachLoop = Reach (*)(Index n, const float* in);

/// Includes each column of some runs in a reach of its own. Their length is a multiple of `widest_lanes`.
using ColumnReachLoop = void (*)(Runs runs, std::int32_t* below, std::int32_t* above, const float* in);

/// Chooses parameters for reaches, a vector at a time, until it meets one that is not ordinary or fewer than a vector
/// are left. Returns how many it did. `zero_points` may be null.
using ChooseLoop = Index (*)(Index n, float* scales, std::int32_t* zero_points, const std::int32_t* below,
                             const std::int32_t* above, const OrdinaryRule& rule);

struct ReachLoops {
  ReachLoop whole;
  ColumnReachLoop columns;
  ChooseLoop choose;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/calibrate/loops.inl"
#include <qkern/simd/for_each_target.inl>
