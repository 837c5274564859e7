// Moves stored elements, whatever they mean.
#pragma once

#include <qkern/codec/erased.hpp>
#include <qkern/kernels/drivers/layout.hpp>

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
void copy_spaced(Index n, std::byte* to, Index to_stride, const std::byte* from, Index from_stride) {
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

/// The stored elements of a tensor that is not empty, by position.
template <class Byte>
class Elements {
 public:
  explicit Elements(const Tensor<Byte>& tensor) : data_(tensor.data), size_(tensor.type.bytes), layout_(tensor.info) {}

  [[nodiscard]] Index element_size() const { return size_; }
  [[nodiscard]] bool is_dense() const { return layout_.is_dense(); }

  /// How many elements from `position` on lie side by side in memory, up to `limit`.
  [[nodiscard]] Index adjacent(Index position, Index limit) const {
    if (is_dense()) return limit;
    return layout_.run_stride() == 1 ? std::min(limit, layout_.run_length() - position % layout_.run_length()) : 1;
  }

  [[nodiscard]] Byte* address(Index position) const {
    return data_ + (is_dense() ? position : layout_.offset(position)) * size_;
  }

  /// Copies `n` elements out, to places `stride` elements apart.
  void gather(Index position, Index n, std::byte* to, Index stride = 1) const {
    layout_.for_each_run(position, n, [&](Index offset, Index count) {
      copy_run(size_, count, to, stride, data_ + offset * size_, layout_.run_stride());
      to += count * stride * size_;
    });
  }

  /// Copies `n` elements in, from places `stride` elements apart. A stride of 0 repeats one element.
  void scatter(Index position, Index n, const std::byte* from, Index stride = 1) const {
    layout_.for_each_run(position, n, [&](Index offset, Index count) {
      copy_run(size_, count, data_ + offset * size_, layout_.run_stride(), from, stride);
      from += count * stride * size_;
    });
  }

  /// Copies `n` elements in from another tensor.
  void copy_from(Index position, Index n, const Elements<const std::byte>& source, Index source_position) const {
    layout_.for_each_run(position, n, [&](Index offset, Index count) {
      source.gather(source_position, count, data_ + offset * size_, layout_.run_stride());
      source_position += count;
    });
  }

 private:
  Byte* data_;
  Index size_;
  Layout layout_;
};

}  // namespace qkern::inline QKERN_ISA::detail
