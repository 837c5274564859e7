#pragma once

#include <qkern/core/dims.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Element j of input row i becomes element i of output row j. Each row starts at its own byte offset.
struct Transposition {
  const std::byte* in;
  const Index* in_offsets;
  Index in_rows;
  std::byte* out;
  const Index* out_offsets;
  Index out_rows;
};

/// Moves `n` pixels between interleaved channels and planes that lie `plane_bytes` apart.
using ChannelRow = void (*)(Index n, std::byte* out, const std::byte* in, Index plane_bytes);

/// The rows that reorder elements of one size. They take any length from the least one up.
struct ReorderRows {
  static constexpr Index least_channels = 2;
  static constexpr Index most_channels = 4;

  void (*transpose)(const Transposition&);
  Index least_in_rows;
  Index least_out_rows;
  std::array<ChannelRow, most_channels - least_channels + 1> split;
  std::array<ChannelRow, most_channels - least_channels + 1> merge;
  Index least_pixels;
};

}  // namespace qkern::inline QKERN_ISA::detail
