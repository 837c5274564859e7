#pragma once

#include <qkern/core/dims.hpp>

#include <cstddef>
#include <cstring>  // For the rows, which cannot include it themselves.

namespace qkern::inline QKERN_ISA::detail {

/// A loop of a copy, and how far each turn moves in the source and in the destination.
struct CopyAxis {
  Index count;
  Index from_stride;
  Index to_stride;
};

/// Copies a run of `bytes` at each turn of a loop in bytes. A target's row takes runs of over `short_run_bytes`.
/// If the source `repeats`, it is `pattern_bytes` of one element, however long the run.
using CopyLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& runs, Index bytes, bool repeats);
inline constexpr Index short_run_bytes = 32;
inline constexpr Index pattern_bytes = 128;

/// Takes an even number of turns. Byte i of a turn's output is byte `order[i]` of its input.
/// Each reads and writes `segment_bytes`, however far it moves on.
using SelectLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& turns, const std::byte* order);
inline constexpr Index segment_bytes = 16;

/// The rows of a matrix: `stride` bytes apart, or, if there are `offsets`, each at its own.
template <class Byte>
struct MatrixRows {
  Byte* start;
  Index count;
  Index stride;
  const Index* offsets;

  QKERN_INLINE Byte* operator[](Index row) const { return start + (offsets != nullptr ? offsets[row] : row * stride); }

  /// `n` rows from `first`, without the first `skipped` bytes of each.
  [[nodiscard]] QKERN_INLINE MatrixRows part(Index first, Index n, Index skipped) const {
    if (offsets != nullptr) return {start + skipped, n, stride, offsets + first};
    return {start + first * stride + skipped, n, stride, nullptr};
  }
};

/// Whether rows lie a large power of two apart, or just over.
constexpr bool crowds_cache_sets(Index stride) { return stride >= 512 && stride % 512 < 8; }

/// Element j of input row i becomes element i of output row j.
struct Transposition {
  MatrixRows<const std::byte> in;
  MatrixRows<std::byte> out;
  bool prefetches;  // Whether to fetch ahead along each input row, which must be evenly spaced.
};

/// `bytes` for each of some rows, from rows that lie `pitch` apart, in stores that straddle no cache line.
struct LineCopy {
  MatrixRows<std::byte> to;
  const std::byte* from;
  Index pitch;
  Index bytes;
  bool copies_head;  // Whether to copy what comes before the first whole line,
  bool copies_tail;  // and after the last.
  bool streams;      // Whether the whole lines bypass the cache. `finish_streams` must then follow.
};

/// Moves `n` pixels between interleaved channels and planes that lie `plane_bytes` apart.
using ChannelLoop = void (*)(Index n, std::byte* out, const std::byte* in, Index plane_bytes, Index channels);

/// Up to this many channels, a target has ops of its own that split and merge them.
inline constexpr Index few_channels = 4;

/// The rows that reorder elements of one size.
struct ReorderLoops {
  void (*transpose)(const Transposition&);  // It takes any matrix from the least one up.
  Index least_in_rows;
  Index least_out_rows;
  void (*write_lines)(const LineCopy&);  // Null unless the target can bypass the cache.
  /// The row that splits or merges `n` pixels, or null if they suit none.
  ChannelLoop (*channel_loop)(bool splits, Index channels, Index n);
};

}  // namespace qkern::inline QKERN_ISA::detail
