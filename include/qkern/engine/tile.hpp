// The stack buffers that loops work in, and the way that a loop's tail goes through them.
#pragma once

#include <qkern/formats/loop_types.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Elements in a tile: few enough that several stay in L1, and such that RGB parameters stay in phase.
inline constexpr Index tile_length = cycle_length;

/// Below this length, a call per run costs more than copying several runs into a tile.
inline constexpr Index long_run = 128;

/// A tensor that would fill half of the cache is taken to be in memory, and to be better kept there. So as `elements`
/// grows, that holds first for f32 values and then for 8-bit codes too.
inline Traffic traffic_for(Index elements) {
  const Index half = cache_bytes() / 2;
  return elements < half / Index{sizeof(float)} ? Traffic::Cached
         : elements < half                      ? Traffic::Memory
                                                : Traffic::AllMemory;
}

/// A driver's hint to fetch the cache line `offset` bytes on. It may lie outside any buffer, which a pointer may not.
QKERN_INLINE void fetch_line(const void* from, Index offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  QKERN_PREFETCH(reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(offset));
}

/// A stack buffer. It starts unwritten, and costs nothing until it is used.
template <class T, Index Length = tile_length>
struct Tile {
  Tile() {}  // NOLINT(modernize-use-equals-default): that would zero it when it is value-initialized.
  [[nodiscard]] T* data() { return values; }

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): each std::array type is more to compile.
  alignas(64) T values[std::size_t{Length}];
};

/// A tile of stored elements of any type.
template <Index Length = tile_length>
using ByteTile = Tile<std::byte, 4 * Length>;

constexpr Index whole_chunks(Index n) { return n & -chunk; }
constexpr Index covering_vectors(Index n) { return (n + widest_lanes - 1) / widest_lanes * widest_lanes; }
constexpr Index covering_chunks(Index n) { return whole_chunks(n + chunk - 1); }

/// Calls `visit(done, length)` for each tile of `n` elements.
template <class Visit>
void for_each_tile(Index n, const Visit& visit) {
  for (Index done = 0; done < n; done += tile_length) visit(done, lesser(tile_length, n - done));
}

/// Writes `n` copies and more up to a multiple of `Width`, in batches that compile to vector stores.
template <Index Width = 8, class T>
QKERN_INLINE void repeat(T value, Index n, T* to) {
  for (Index i = 0; i < n; i += Width) {
    QKERN_UNROLL
    for (Index k = 0; k < Width; ++k) to[i + k] = value;
  }
}

/// `repeat` for a value of any type, given as its bits.
template <Index Width, class Bits>
QKERN_INLINE void repeat_bits(const std::byte* value, Index n, std::byte* to) {
  Bits bits;
  std::memcpy(&bits, value, sizeof bits);
  for (Index i = 0; i < n; i += Width) {
    QKERN_UNROLL
    for (Index k = 0; k < Width; ++k) std::memcpy(to + (i + k) * Index{sizeof bits}, &bits, sizeof bits);
  }
}

/// Writes each of four values twice.
template <class Bits>
QKERN_INLINE void double_four(const std::byte* values, std::byte* to) {
  Bits four[4];  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
  std::memcpy(four, values, sizeof four);
  QKERN_UNROLL
  for (std::size_t k = 0; k < 8; ++k) std::memcpy(to + k * sizeof(Bits), four + k / 2, sizeof(Bits));
}

/// Sets `to[i]` to `values[(first + i) / stride]` for `n` places, and may write up to 7 more. All types of one size
/// share it.
template <class Bits>
QKERN_NOINLINE void repeat_each_of(const std::byte* values, Index stride, Index first, Index n, std::byte* to) {
  constexpr Index size = sizeof(Bits);
  const Index skipped =
      first < stride ? 0 : first / stride;  // Short slabs start at 0, and are less work than a division.
  values += skipped * size;
  Index i = lesser((skipped + 1) * stride - first, n);
  repeat_bits<8, Bits>(values, i, to);
  if (stride == 2) {  // As in blocks of 32. A store that straddled two pages would wait for streamed output.
    for (; i < n && i != 4; i += 2) repeat_bits<2, Bits>(values += size, 2, to + i * size);
    for (; i + 8 <= n; i += 8, values += 4 * size) {
      fetch_line(values, 16 * cache_line);  // For a later call.
      double_four<Bits>(values + size, to + i * size);
    }
    for (; i < n; i += 2) repeat_bits<2, Bits>(values += size, 2, to + i * size);
  } else if (stride <= 4) {  // A short stride is less work than a loop over it, so it is rounded up to a constant.
    for (; i < n; i += stride) repeat_bits<4, Bits>(values += size, 4, to + i * size);
  } else {
    for (; i < n; i += stride) repeat_bits<8, Bits>(values += size, lesser(stride, n - i), to + i * size);
  }
}

template <class T>
void repeat_each(const T* values, Index stride, Index first, Index n, T* to) {
  static_assert(sizeof(T) == 4);
  repeat_each_of<std::uint32_t>(reinterpret_cast<const std::byte*>(values), stride, first, n,
                                reinterpret_cast<std::byte*>(to));
}

/// Repeats the first `period` places of a table until it has `n`.
template <class T>
void repeat_period(T* table, Index period, Index n) {
  for (Index done = period; done < n; done *= 2) {
    std::memcpy(table + done, table, to_size(lesser(done, n - done)) * sizeof(T));
  }
}

/// An array that a loop reads or writes. A `stride` of 0 marks a parameter that has one value for the whole loop.
template <class T>
struct Stream {
  T* data;
  Index stride = 1;  // In units of T.

  [[nodiscard]] T* at(Index i) const { return data + i * stride; }
};

/// Copies `n` elements, and completes them to a chunk with `filler`.
template <class T, Index Length>
const T* completed(Tile<T, Length>& tile, const T* values, Index n, T filler) {
  for (T& value : tile.values) value = filler;  // std::fill is shared by files with different flags; see core/abi.hpp.
  std::memcpy(tile.data(), values, to_size(n) * sizeof(T));
  return tile.data();
}

/// A chunk of 4-byte elements, as `T`s.
template <class T>
using ChunkOf = Tile<T, chunk * 4 / Index{sizeof(T)}>;

/// The end of a stream as a whole chunk. The spare lanes repeat the last element, or hold zero codes, so that they
/// raise no floating-point exception that the real ones do not.
template <class T>
const T* tail_of(const Stream<const T>& stream, Index first, Index n, ChunkOf<T>&& copy = {}) {
  if (stream.stride == 0) return stream.data;
  const T filler = sizeof(T) == 1 ? T{} : stream.data[n - 1];
  return completed(copy, stream.at(first), (n - first) * stream.stride, filler);
}

/// Whether a last chunk that is not whole can be moved back until it is, which costs less than completing it in a
/// buffer. Some elements are then made twice, so the loop must not work in place.
template <class Out, class... In>
QKERN_INLINE bool can_move_back(Index n, const Stream<Out>& out, const Stream<const In>&... in) {
  return n > chunk && ((static_cast<const void*>(out.data) != in.data) && ...);
}

/// Runs `loop(chunk, out, in...)` on elements `whole` to `n - 1`, which are less than a chunk.
template <class Loop, class Out, class... In>
void run_tail(const Loop& loop, Index whole, Index n, const Stream<Out>& out, const Stream<const In>&... in) {
  ChunkOf<Out> last;
  loop(chunk, last.data(), tail_of(in, whole, n)...);
  std::memcpy(out.at(whole), last.data(), to_size((n - whole) * out.stride) * sizeof(Out));
}

/// Runs `loop(n, out, in...)` for any `n`. An input is either the output or apart from it.
template <class Loop, class Out, class... In>
void run_loop(const Loop& loop, Index n, const Stream<Out>& out, const Stream<const In>&... in) {
  const Index whole = whole_chunks(n);
  if (whole > 0) loop(whole, out.data, in.data...);
  if (whole == n) return;
  can_move_back(n, out, in...) ? loop(chunk, out.at(n - chunk), in.at(n - chunk)...)
                               : run_tail(loop, whole, n, out, in...);
}

}  // namespace qkern::inline QKERN_ISA::detail
