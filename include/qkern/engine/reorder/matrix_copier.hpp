// Copies a matrix that is in the cache, between any two layouts.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/reorder/loops.hpp>

#include <cstddef>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// Rows of elements in memory. The strides are in elements.
template <class Byte>
struct Matrix {
  Byte* data;
  Index row_stride;
  Index stride;

  [[nodiscard]] Matrix turned() const { return {data, stride, row_stride}; }
};

template <class T>
auto matrix_of(T* data, Index row_stride, Index stride) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  return Matrix<Byte>{reinterpret_cast<Byte*>(data), row_stride, stride};
}

/// Copies matrices of one element size, with the target's transposes where they fit.
class MatrixCopier {
 public:
  /// `loops` is null for the reference.
  MatrixCopier(Index size, const ReorderLoops* loops) : size_(size), loops_(loops) {}

  QKERN_NOINLINE void operator()(Index rows, Index n, const Matrix<std::byte>& to,
                                 const Matrix<const std::byte>& from) const {
    const bool gathers =
        from.row_stride == 1 && from.stride != 0 && to.stride == 1;  // The columns of `from` are dense.
    const bool scatters = to.row_stride == 1 && from.stride == 1;
    if (loops_ != nullptr && (gathers || scatters)) {
      const bool holds_pixels = (gathers ? from.stride : to.stride) == rows;
      if (const ChannelMover move = holds_pixels ? loops_->channel_mover(gathers, rows, n) : ChannelMover{};
          move.takes(n))
        return move(n, to.data, from.data, (gathers ? to.row_stride : from.row_stride) * size_);
      const Transposition job{
          {from.data, gathers ? n : rows, (gathers ? from.stride : from.row_stride) * size_, nullptr},
          {to.data, gathers ? rows : n, (gathers ? to.row_stride : to.stride) * size_, nullptr},
          false};
      if (job.in.count >= loops_->least_in_rows && job.out.count >= loops_->least_out_rows)
        return loops_->transpose(job);
    }
    if (!is_faster_across(n, rows) || (to.stride == 1 && from.stride == 1)) return copy_rows(rows, n, to, from);
    copy_rows(n, rows, to.turned(), from.turned());
  }

 private:
  QKERN_NOINLINE void copy_rows(Index rows, Index n, const Matrix<std::byte>& to,
                                const Matrix<const std::byte>& from) const {
    for (Index k = 0; k < rows; ++k) {
      copy_run(size_, n, to.data + k * to.row_stride * size_, to.stride, from.data + k * from.row_stride * size_,
               from.stride);
    }
  }

  Index size_;
  const ReorderLoops* loops_;
};

}  // namespace qkern::inline QKERN_ISA::detail
