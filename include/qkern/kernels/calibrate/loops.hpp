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

/// The reach of f16 or bf16, whose bits order as those of f32 do. It gives them in the top 16 bits.
using ShortReachLoop = Reach (*)(Index n, const std::uint16_t* in);

struct ReachLoops {
  ReachLoop whole;
  ShortReachLoop whole_in_16_bits;
  ColumnReachLoop columns;
  ChooseLoop choose;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/calibrate/loops.inl"
#include <qkern/simd/for_each_target.inl>
