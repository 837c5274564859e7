// The loops that reorder the bytes of small pixels, and that transpose pixels of three bytes.
#pragma once

#include <qkern/engine/reorder/loops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Byte i of a turn's output is byte `order[i]` of its input. Each turn reads and writes a whole segment, however far
/// it moves on. Their number is a multiple of `select_turns`.
using SelectLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& turns, const std::byte* order);
inline constexpr Index select_turns = chunk / segment_bytes;

/// Transposes evenly spaced rows of 3-byte pixels, which may lie 4 bytes apart in the input. It takes `widest_lanes`
/// input rows or more, and 4 output rows or more. Each input row must go on for 2 more pixels.
using TransposeLoop = void (*)(const Transposition& job);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/reorder/pixel_loops.inl"
#include <qkern/simd/for_each_target.inl>
