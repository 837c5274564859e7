#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/copy/series_copier.hpp>
#include <qkern/engine/layout.hpp>
#include <qkern/engine/tile.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// The stored elements of a tensor that is not empty, by position.
template <class Byte>
class Elements {
 public:
  Elements(const Tensor<Byte>& tensor, Target target, const PackingLoops& packing = {})
      : storage_(tensor, packing),
        layout_(tensor.info),
        copier_({element_size(), layout_.run_length(), layout_.run_stride(), layout_.run_pitch()}, target,
                may_shuffle()),
        is_dense_(layout_.is_dense() && !storage_.is_packed()),
        start_(tensor.data) {}

  [[nodiscard]] Index element_size() const { return storage_.element_size(); }
  [[nodiscard]] bool is_packed() const { return storage_.is_packed(); }
  /// Whether the tensor is a plain array of its elements.
  [[nodiscard]] bool is_dense() const { return is_dense_; }

  /// How many elements from `position` on form a plain array, up to `limit`. Packed ones never do.
  [[nodiscard]] Index adjacent(Index position, Index limit) const {
    if (is_dense_) return limit;
    if (storage_.is_packed()) return 0;
    return layout_.run_stride() == 1 ? lesser(limit, layout_.run_length() - position % layout_.run_length()) : 1;
  }

  /// The start of such an array.
  [[nodiscard]] Byte* address(Index position) const {
    return is_dense_ ? start_ + (position - first_) * element_size() : storage_.address(layout_.offset(position));
  }

  /// `Storage::packed_bytes` for `n` positions. It is empty unless they are consecutive in memory.
  [[nodiscard]] std::span<Byte> packed_bytes(Index position, Index n) const {
    return layout_.is_dense() ? storage_.packed_bytes(position, n) : std::span<Byte>{};
  }

  /// From now on, takes the elements from `position` on to be a plain array at `stored`.
  void redirect(Index position, Byte* stored) {
    is_dense_ = true;
    start_ = stored;
    first_ = position;
  }

  /// Copies `n` elements out, side by side.
  void gather(Index position, Index n, std::byte* to) const {
    layout_.for_each_series(position, n, [&](Index offset, Index count, Index runs) {
      if (is_packed()) {
        for (Index k = 0; k < runs; ++k)
          storage_.unpack(offset + k * layout_.run_pitch(), layout_.run_stride(), count, to + k * count);
      } else {
        copier_.gather(count, runs, to, storage_.address(offset));
      }
      to += runs * count * element_size();
    });
  }

  /// Copies `n` elements in.
  void scatter(Index position, Index n, const std::byte* from) const {
    layout_.for_each_series(position, n, [&](Index offset, Index count, Index runs) {
      if (is_packed()) {
        for (Index k = 0; k < runs; ++k)
          storage_.pack(offset + k * layout_.run_pitch(), layout_.run_stride(), count, from + k * count);
      } else {
        copier_.scatter(count, runs, storage_.address(offset), from);
      }
      from += runs * count * element_size();
    });
  }

 private:
  /// A shuffle reads the gaps too. In place, those must not hold elements that another task is writing.
  [[nodiscard]] bool may_shuffle() const {
    return std::is_const_v<Byte> && !layout_.is_dense() && layout_.follows_memory();
  }

  Storage<Byte> storage_;
  Layout layout_;
  SeriesCopier copier_;
  bool is_dense_;
  Byte* start_;      // If it is, the address of
  Index first_ = 0;  // this position.
};

}  // namespace qkern::inline QKERN_ISA::detail
