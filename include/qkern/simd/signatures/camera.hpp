#pragma once

#include <qkern/core/dims.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Turns Y and the two chroma bytes, in the order in which they are stored, into R, G and B.
struct YuvWeights {
  static constexpr int fraction_bits = 20;
  static constexpr std::int32_t half = 1 << (fraction_bits - 1);
  static constexpr std::int32_t no_chroma = 128;

  bool v_is_first;
  std::int32_t black;
  std::int32_t luma;
  std::int32_t v_to_red;
  std::int32_t u_to_green;
  std::int32_t v_to_green;
  std::int32_t u_to_blue;
};

/// Converts `n` pixels: any even number from `least_yuv_pixels` up.
using YuvRow = void (*)(Index n, std::byte* rgb, const std::byte* luma, const std::byte* chroma,
                        const YuvWeights& weights);
inline constexpr Index least_yuv_pixels = 64;

/// The two weights of a bilinear blend add up to this.
inline constexpr std::uint32_t whole_weight = 1 << 15;

/// What a row of a resize is made from.
struct ResizeSources {
  const std::byte* upper;
  const std::byte* lower;
  std::uint32_t lower_weight;
  const Index* offsets;               // For each output pixel, the bytes before its left source pixel.
  const std::int32_t* right_weights;  // For each output pixel, in both 16-bit halves.
};

/// Makes `n` pixels: any number from `least_resized_pixels` up. It reads `resize_window` bytes at each offset.
using ResizeRow = void (*)(Index n, std::byte* out, const ResizeSources& sources);
inline constexpr Index least_resized_pixels = 8;
inline constexpr Index resize_window = 8;

}  // namespace qkern::inline QKERN_ISA::detail
