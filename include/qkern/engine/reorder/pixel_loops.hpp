// The loop that transposes pixels of three bytes.
#pragma once

#include <qkern/engine/reorder/loops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Transposes evenly spaced rows of 3-byte pixels, which may lie 4 bytes apart in the input. It takes `widest_lanes`
/// input rows or more, and 4 output rows or more. Each input row must go on for 2 more pixels.
using TransposeLoop = void (*)(const Transposition& job);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/reorder/pixel_loops.inl"
#include <qkern/simd/for_each_target.inl>
