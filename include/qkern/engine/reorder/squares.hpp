// Transposes a matrix a square at a time, with any target's loops.
#pragma once

#include <qkern/engine/tile.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The rows of a matrix: `stride` bytes apart, or, if there are `offsets`, each at its own.
template <class Byte>
struct MatrixRows {
  Byte* start;
  Index count;
  Index stride;
  const Index* offsets;

  QKERN_INLINE Byte* operator[](Index row) const { return start + (offsets != nullptr ? offsets[row] : row * stride); }

  /// Whether each row starts a cache line, if they are evenly spaced.
  [[nodiscard]] QKERN_INLINE bool start_on_lines() const {
    return (reinterpret_cast<std::uintptr_t>(start) | static_cast<std::uintptr_t>(stride)) % cache_line == 0;
  }

  /// `n` rows from `first`, without the first `skipped` bytes of each.
  [[nodiscard]] QKERN_INLINE MatrixRows part(Index first, Index n, Index skipped) const {
    if (offsets != nullptr) return {start + skipped, n, stride, offsets + first};
    return {start + first * stride + skipped, n, stride, nullptr};
  }
};

/// Whether rows lie a large power of two apart, or just over, so that they compete for the same few sets of the cache.
constexpr bool crowds_cache_sets(Index stride) { return stride >= 512 && stride % 512 < 8; }

/// Element j of input row i becomes element i of output row j.
struct Transposition {
  MatrixRows<const std::byte> in;
  MatrixRows<std::byte> out;
  bool prefetches;       // Whether to fetch ahead along each input row, which must be evenly spaced.
  bool streams = false;  // Whether it may bypass the cache. Output rows must then be evenly spaced, by whole lines.
};

/// Squares of smaller elements have too many rows to gain by bypassing the cache.
inline constexpr Index least_streamed_size = 2;

/// What a target brings for one size of element.
struct SquareLoops {
  /// Takes evenly spaced rows, and at least `least_in_rows` by `least_out_rows` of them.
  using Transpose = void (*)(std::byte* out, Index out_stride, Index out_rows, const std::byte* in, Index in_stride,
                             Index in_rows);
  /// Copies 16 to 64 bytes of each row to its own line of `lines`, or, if the rows are writable, back.
  template <class Byte>
  using CopyLines = void (*)(std::byte* lines, const MatrixRows<Byte>& rows, Index bytes);

  Index size;
  Index side;  // Of a square, in elements.
  Index least_in_rows;
  Index least_out_rows;
  Transpose part;    // For up to one square.
  Transpose column;  // For whole squares, one below the other. It reads and writes each line in one go. It may be null.
  CopyLines<const std::byte> gather;
  CopyLines<std::byte> scatter;
  void (*prefetch_rows)(const std::byte* first, Index stride, Index count, bool collides);
};

/// `lines` has room for two squares.
QKERN_NOINLINE inline void transpose_by_squares(const SquareLoops& loops, const Transposition& job, std::byte* lines) {
  const auto& [in, out, prefetches, streams] = job;
  const Index size = loops.size;
  const Index side = loops.side;
  // Loops need evenly spaced rows. Rows that crowd a few cache sets would also evict each other before all of a line
  // was read. A copy of the square mends both. From memory, it also pays just under such a stride.
  const bool collides = crowds_cache_sets(in.stride) || (prefetches && crowds_cache_sets(in.stride + 7));
  const bool copies_in = in.offsets != nullptr || collides;
  const bool copies_out = out.offsets != nullptr;
  const bool takes_columns =
      loops.column != nullptr && in.offsets == nullptr && !copies_out && (!collides || in.stride % cache_line == 0);
  std::byte* const in_lines = lines;
  std::byte* const out_lines = lines + side * cache_line;
  for (Index column = 0; column < out.count; column += side) {
    const Index j = lesser(column, out.count - loops.least_out_rows);
    const Index width = lesser(side, out.count - j);
    for (Index i = 0, height = 0; i < in.count; i += height) {
      i = lesser(i, in.count - loops.least_in_rows);
      height = lesser(side, in.count - i);
      const std::byte* from = in[i] + j * size;
      std::byte* to = out[j] + i * size;
      if (prefetches) loops.prefetch_rows(from, in.stride, height, collides);
      if (takes_columns && height == side && width == side) {
        if (!prefetches) height = (in.count - i) & -side;
        loops.column(to, out.stride, width, from, in.stride, height);
        continue;
      }
      if (copies_in) loops.gather(in_lines, in.part(i, height, j * size), width * size);
      loops.part(copies_out ? out_lines : to, copies_out ? cache_line : out.stride, width, copies_in ? in_lines : from,
                 copies_in ? cache_line : in.stride, height);
      if (copies_out) loops.scatter(out_lines, out.part(j, width, i * size), height * size);
    }
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
