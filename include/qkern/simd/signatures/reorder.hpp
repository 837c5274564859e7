#pragma once

#include <qkern/core/dims.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// A loop of a copy, and how far each turn moves in the source and in the destination.
struct CopyLoop {
  Index count;
  Index from_step;
  Index to_step;
};

/// Copies a run of `bytes` at each turn of a loop in bytes. A target's row takes runs of over `short_run_bytes`.
/// If the source `repeats`, it is `pattern_bytes` of one element, however long the run.
using CopyRow = void (*)(std::byte* to, const std::byte* from, const CopyLoop& runs, Index bytes, bool repeats);
inline constexpr Index short_run_bytes = 32;
inline constexpr Index pattern_bytes = 64;

inline constexpr Index cache_line_bytes = 64;

/// Byte i of each step's output is byte `order[i]` of its input. A step reads and writes all 16, whatever it moves on
/// by.
using ByteOrder = std::array<std::uint8_t, 16>;
using SelectRow = void (*)(std::byte* to, const std::byte* from, const CopyLoop& steps, const ByteOrder& order);

/// Element j of input row i becomes element i of output row j. Strides and offsets are in bytes.
struct Transposition {
  const std::byte* in;
  Index in_stride;
  Index in_rows;
  std::byte* out;
  const Index* out_offsets;
  Index out_rows;
  bool follows_input;  // Whether to go along input rows first, or along output rows.
  // Unless null, as many rows as the input has, to prefetch meanwhile.
  const std::byte* next;
  Index next_stride;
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
