#pragma once

#include <qkern/codec/pixel_weights.hpp>
#include <qkern/core/dims.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Converts `n` pixels: any even number from `least_yuv_pixels` up.
using YuvLoop = void (*)(Index n, std::byte* rgb, const std::byte* luma, const std::byte* chroma,
                         const YuvWeights& weights);
inline constexpr Index least_yuv_pixels = 64;

/// What a row of a resize is made from.
struct ResizeSources {
  const std::byte* upper;
  const std::byte* lower;
  std::uint32_t lower_weight;
  const Index* offsets;               // For each output pixel, the bytes before its left source pixel.
  const std::int32_t* right_weights;  // For each output pixel, in both 16-bit halves.
};

/// Makes `n` pixels: any number from `least_resized_pixels` up. It reads `resize_window` bytes at each offset.
using ResizeLoop = void (*)(Index n, std::byte* out, const ResizeSources& sources);
inline constexpr Index least_resized_pixels = 8;
inline constexpr Index resize_window = 8;

}  // namespace qkern::inline QKERN_ISA::detail
