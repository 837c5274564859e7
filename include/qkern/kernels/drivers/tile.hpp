// The stack buffers that rows work in, and the one place that handles a row's tail.
#pragma once

#include <qkern/simd/row_types.hpp>

#include <array>
#include <cstddef>
#include <cstring>

namespace qkern::detail {

/// Elements in a tile: few enough that several stay in L1, and a multiple of 3, so that RGB parameters stay in phase.
inline constexpr Index tile_length = 24 * block;

/// Below this length, a call per run costs more than copying several runs into a tile.
inline constexpr Index long_run = 4 * block;

/// A stack buffer. It starts unwritten, and costs nothing until it is used.
template <class T, Index Length = tile_length>
struct Tile {
  Tile() {}  // NOLINT(modernize-use-equals-default): that would zero it when it is value-initialized.
  [[nodiscard]] T* data() { return values.data(); }

  alignas(64) std::array<T, std::size_t{Length}> values;
};

/// A tile of stored elements of any type.
template <Index Length = tile_length>
using ByteTile = Tile<std::byte, 4 * Length>;

constexpr Index whole_blocks(Index n) { return n - n % block; }

/// An array that a row reads or writes. A `stride` of 0 marks a parameter that has one value for the whole row.
template <class T>
struct Stream {
  T* data;
  Index stride = 1;  // In units of T.
};

/// The end of a stream, completed to a block by repeating its last element, so that the spare lanes raise no
/// floating-point exception that the real ones do not.
template <class T>
class TailCopy {
 public:
  TailCopy(Stream<const T> stream, Index first, Index n) {
    if (stream.stride == 0) {
      data_ = stream.data;
      return;
    }
    const std::size_t used = to_size((n - first) * stream.stride);
    if constexpr (sizeof(T) == 1) {
      copy_.values.fill(T{});  // Zero is a harmless code of any type.
    } else {
      copy_.values.fill(stream.data[n - 1]);
    }
    std::memcpy(copy_.data(), stream.data + first * stream.stride, used * sizeof(T));
    data_ = copy_.data();
  }

  [[nodiscard]] const T* data() const { return data_; }

 private:
  Tile<T, block * 4 / Index{sizeof(T)}> copy_;
  const T* data_;
};

/// Runs `row(n, out, in...)` for any `n`.
template <class Row, class Out, class... In>
void run_row(const Row& row, Index n, Stream<Out> out, Stream<const In>... in) {
  const Index whole = whole_blocks(n);
  if (whole > 0) row(whole, out.data, in.data...);
  if (whole == n) return;
  Tile<Out, block * 4 / Index{sizeof(Out)}> last;
  row(block, last.data(), TailCopy<In>(in, whole, n).data()...);
  std::memcpy(out.data + whole * out.stride, last.data(), to_size((n - whole) * out.stride) * sizeof(Out));
}

}  // namespace qkern::detail
