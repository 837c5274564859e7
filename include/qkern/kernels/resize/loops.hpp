#pragma once

#include <qkern/kernels/resize/reference.hpp>
#include <qkern/simd/ops.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// What a row of a resize is made from.
struct ResizeSources {
  const std::byte* upper;
  const std::byte* lower;
  std::uint32_t lower_weight;
  const Index* offsets;               // For each output pixel, the bytes before its left source pixel.
  const std::int32_t* right_weights;  // For each output pixel, in both of its 16-bit lanes.
};

/// Makes `n` pixels: any number from `least_resized_pixels` up. It reads `resize_window` bytes at each offset.
using ResizeLoop = void (*)(Index n, std::byte* out, const ResizeSources& sources);
inline constexpr Index least_resized_pixels = widest_lanes;
inline constexpr Index resize_window = 8;

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/resize/loops.inl"
#include <qkern/simd/for_each_target.inl>
