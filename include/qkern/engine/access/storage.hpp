// Moves runs of stored elements, whatever they mean. Outside a tensor, a packed code takes a whole byte.
#pragma once

#include <qkern/engine/tensor.hpp>
#include <qkern/engine/tile.hpp>

#include <cstddef>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// Copies between `Width` and `2 * Width` bytes, as two moves that may overlap.
template <std::size_t Width>
QKERN_INLINE void copy_ends(std::byte* to, const std::byte* from, Index bytes) {
  std::memcpy(to, from, Width);
  std::memcpy(to + bytes - Index{Width}, from + bytes - Index{Width}, Width);
}

/// Beyond 2 KB, glibc's memcpy uses an instruction that Zen 3 runs 20 times more slowly if the destination lies just
/// further into its page than the source, as it does after a narrow border.
QKERN_NOINLINE inline void copy_in_pieces(std::byte* to, const std::byte* from, Index bytes) {
  constexpr Index piece = 2048;
  const auto copy_up_to = [&](const std::byte* end) {
    QKERN_HIDE_POINTER(end);  // Given a bound on the size, g++ would use such an instruction itself.
    std::memcpy(to, from, to_size(end - from));
  };
  for (; bytes > piece; bytes -= piece, to += piece, from += piece) copy_up_to(from + piece);
  copy_up_to(from + bytes);
}

/// memcpy, without the cost of a call for a pixel or two.
QKERN_INLINE void copy_bytes(std::byte* to, const std::byte* from, Index bytes) {
  if (bytes > 32) {
    copy_in_pieces(to, from, bytes);
  } else if (bytes >= 16) {
    copy_ends<16>(to, from, bytes);
  } else if (bytes >= 8) {
    copy_ends<8>(to, from, bytes);
  } else if (bytes >= 4) {
    copy_ends<4>(to, from, bytes);
  } else if (bytes >= 2) {
    copy_ends<2>(to, from, bytes);
  } else if (bytes == 1) {
    *to = *from;
  }
}

template <Index Size>
QKERN_NOINLINE void copy_spaced(Index n, std::byte* to, Index to_stride, const std::byte* from, Index from_stride) {
  for (Index i = 0; i < n; ++i) std::memcpy(to + i * to_stride * Size, from + i * from_stride * Size, Size);
}

/// Whether some strided runs are better copied across, one element of each at a time. A loop along a run of only a few
/// elements costs more than they do.
constexpr bool is_faster_across(Index length, Index runs) { return length < lesser(runs, 8); }

/// Copies `n` elements of `size` bytes. The strides are in elements.
QKERN_INLINE void copy_run(Index size, Index n, std::byte* to, Index to_stride, const std::byte* from,
                           Index from_stride) {
  if (to_stride == 1 && from_stride == 1) return copy_bytes(to, from, n * size);
  if (size == 1) return copy_spaced<1>(n, to, to_stride, from, from_stride);
  if (size == 2) return copy_spaced<2>(n, to, to_stride, from, from_stride);
  return copy_spaced<4>(n, to, to_stride, from, from_stride);
}

/// A tensor's buffer, by offset in elements.
template <class Byte>
class Storage {
 public:
  /// Without loops, packed codes go one by one.
  Storage(const Tensor<Byte>& tensor, const PackingLoops& loops)
      : tensor_(tensor), size_(tensor.type.bytes), loops_(loops) {}

  [[nodiscard]] bool is_packed() const { return tensor_.type.is_packed(); }
  [[nodiscard]] Index element_size() const { return size_; }
  /// Not for packed types.
  [[nodiscard]] Byte* address(Index offset) const { return tensor_.data + offset * size_; }

  /// The bytes that `n` consecutive codes fill, if they are packed by loops and share no byte with others.
  [[nodiscard]] std::span<Byte> packed_bytes(Index offset, Index n) const {
    const int bits = tensor_.type.bits;
    if (loops_.pack == nullptr || (offset | n) * bits % 8 != 0) return {};
    return {tensor_.data + offset * bits / 8, to_size(n * bits / 8)};
  }

  QKERN_INLINE void read(Index offset, Index stride, Index n, std::byte* to) const {
    if (is_packed()) return unpack(offset, stride, n, to);
    copy_run(size_, n, to, 1, address(offset), stride);
  }

  QKERN_INLINE void write(Index offset, Index stride, Index n, const std::byte* from) const {
    if (is_packed()) return pack(offset, stride, n, from);
    copy_run(size_, n, address(offset), stride, from, 1);
  }

  /// `read` and `write`, for a packed type.
  QKERN_NOINLINE void unpack(Index offset, Index stride, Index n, std::byte* to) const {
    const int bits = tensor_.type.bits;
    const bool is_signed = tensor_.type.lowest < 0;
    split(
        offset, n, stride == 1,
        [&](Index i, Index count, Byte* packed) { loops_.unpack(count, to + i, packed, is_signed); },
        [&](Index i, Index count, Byte* packed) {
          Tile<std::byte, chunk> bytes;
          Tile<std::byte, 4 * chunk> codes;
          loops_.unpack(8 / bits * chunk, codes.data(), completed(bytes, packed, count * bits / 8, std::byte{}),
                        is_signed);
          copy_bytes(to + i, codes.data(), count);
        },
        [&](Index i) { to[i] = load_packed(tensor_, offset + i * stride); });
  }

  QKERN_NOINLINE void pack(Index offset, Index stride, Index n, const std::byte* from) const {
    const int bits = tensor_.type.bits;
    split(
        offset, n, stride == 1, [&](Index i, Index count, Byte* packed) { loops_.pack(count, packed, from + i); },
        [&](Index i, Index count, Byte* packed) {
          Tile<std::byte, chunk> bytes;
          Tile<std::byte, 4 * chunk> codes;
          loops_.pack(8 / bits * chunk, bytes.data(), completed(codes, from + i, count, std::byte{}));
          copy_bytes(packed, bytes.data(), count * bits / 8);
        },
        [&](Index i) { store_packed(tensor_, offset + i * stride, from[i]); });
  }

 private:
  /// Calls `whole(i, count, first_byte)` for a loop to take `count` codes, `part` likewise for whole bytes that are
  /// too few for that, and `one(i)` for the rest.
  template <class Whole, class Part, class One>
  void split(Index offset, Index n, bool is_dense, const Whole& whole, const Part& part, const One& one) const {
    const Index per_byte = tensor_.type.bits == 4 ? 2 : 4;
    const Index unit = per_byte * chunk;
    const auto byte_of = [&](Index i) { return tensor_.data + ((offset + i) * tensor_.type.bits >> 3); };
    Index i = 0;
    if (is_dense && loops_.pack != nullptr && n >= 12) {
      for (; ((offset + i) & (per_byte - 1)) != 0; ++i) one(i);
      const Index count = (n - i) & -per_byte;
      if (count < unit) {
        part(i, count, byte_of(i));
      } else {
        whole(i, count & -unit, byte_of(i));
        if ((count & (unit - 1)) != 0) whole(i + count - unit, unit, byte_of(i + count - unit));  // It overlaps.
      }
      i += count;
    }
    for (; i < n; ++i) one(i);
  }

  Tensor<Byte> tensor_;
  Index size_;
  PackingLoops loops_;
};

}  // namespace qkern::inline QKERN_ISA::detail
