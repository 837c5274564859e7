#pragma once

#include <qkern/kernels/calibrate/calibrator.hpp>
#include <qkern/simd/ops.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The reach of a whole loop.
using ReachLoop = Reach (*)(Index n, const float* in);

/// Includes each element in a reach of its own.
using ColumnReachLoop = void (*)(Index n, std::int32_t* below, std::int32_t* above, const float* in);

struct ReachLoops {
  ReachLoop whole;
  ColumnReachLoop columns;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/calibrate/loops.inl"
#include <qkern/simd/for_each_target.inl>
