#pragma once

#include <qkern/kernels/color/reference.hpp>
#include <qkern/simd/ops.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// How a row of luma and a row of chroma pairs hold their samples.
enum class YuvLayout : std::uint8_t {
  Bytes,     // A byte each, and a pair for each two pixels.
  Unshared,  // A byte each, and a pair for each pixel, as 4:2:2 has after a quarter turn.
  Shorts,    // Some bits of 16 each, and a pair for each two pixels. In YUYV, both rows are the same one.
};

struct YuvRow {
  const std::byte* luma;
  const std::byte* chroma;
  // For `Shorts`, a sample is `(bits >> shift) & mask`.
  int luma_shift;
  int chroma_shift;
  std::int32_t mask;
  bool v_is_first;
  const YuvWeights* weights;
};

/// Converts `n` pixels: any number from `chunk` up, which is even if they share their chroma.
using YuvLoop = void (*)(Index n, std::byte* rgb, const YuvRow& row);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/color/loops.inl"
#include <qkern/simd/for_each_target.inl>
