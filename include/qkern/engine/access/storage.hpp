// Moves runs of stored elements, whatever they mean. Outside a tensor, a packed code takes a whole byte.
#pragma once

#include <qkern/engine/tensor.hpp>
#include <qkern/formats/loop_types.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Copies between `Width` and `2 * Width` bytes, as two moves that may overlap.
template <std::size_t Width>
QKERN_INLINE void copy_ends(std::byte* to, const std::byte* from, Index bytes) {
  std::memcpy(to, from, Width);
  std::memcpy(to + bytes - Index{Width}, from + bytes - Index{Width}, Width);
}

/// memcpy, without the cost of a call for a pixel or two.
QKERN_INLINE void copy_bytes(std::byte* to, const std::byte* from, Index bytes) {
  if (bytes > 32) {
    std::memcpy(to, from, to_size(bytes));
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

  QKERN_INLINE void read(Index offset, Index stride, Index n, std::byte* to) const {
    if (is_packed()) return unpack(offset, stride, n, to);
    copy_run(size_, n, to, 1, address(offset), stride);
  }

  QKERN_INLINE void write(Index offset, Index stride, Index n, const std::byte* from) const {
    if (is_packed()) return pack(offset, stride, n, from);
    copy_run(size_, n, address(offset), stride, from, 1);
  }

 private:
  /// Calls `whole(i, count, first_byte)` for whole bytes that a loop can take, and `one(i)` for the rest.
  template <class Whole, class One>
  void split(Index offset, Index n, bool is_dense, const Whole& whole, const One& one) const {
    const Index per_byte = tensor_.type.bits == 4 ? 2 : 4;
    Index i = 0;
    if (is_dense && loops_.pack != nullptr && n >= packing_chunk + (-offset & (per_byte - 1))) {
      for (; ((offset + i) & (per_byte - 1)) != 0; ++i) one(i);
      const Index end = n - ((n - i) & (per_byte - 1));
      while (i < end) {
        i = std::min(i, end - packing_chunk);  // The last call overlaps the one before.
        const Index count = (end - i) / packing_chunk * packing_chunk;
        whole(i, count, tensor_.data + (offset + i) * tensor_.type.bits / 8);
        i += count;
      }
    }
    for (; i < n; ++i) one(i);
  }

  QKERN_NOINLINE void unpack(Index offset, Index stride, Index n, std::byte* to) const {
    split(
        offset, n, stride == 1,
        [&](Index i, Index count, Byte* packed) { loops_.unpack(count, to + i, packed, tensor_.type.lowest < 0); },
        [&](Index i) { to[i] = load_packed(tensor_, offset + i * stride); });
  }

  QKERN_NOINLINE void pack(Index offset, Index stride, Index n, const std::byte* from) const {
    split(
        offset, n, stride == 1, [&](Index i, Index count, Byte* packed) { loops_.pack(count, packed, from + i); },
        [&](Index i) { store_packed(tensor_, offset + i * stride, from[i]); });
  }

  Tensor<Byte> tensor_;
  Index size_;
  PackingLoops loops_;
};

}  // namespace qkern::inline QKERN_ISA::detail
