#pragma once

#include <qkern/formats/names.hpp>
#include <qkern/kernels/permute/permute.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Rows of elements in memory. The strides are in elements.
template <class Byte>
struct Matrix {
  Byte* data;
  Index row_stride;
  Index stride;
};

/// Copies matrices of one element size, with the target's transposes where they fit.
class MatrixCopier {
 public:
  MatrixCopier(DataType type, Target target)
      : type_(type),
        size_(facts_for(type).bytes),
        target_(target),
        loops_(reorder_loops_for(AnyView({}, {type}))(target)) {}

  void operator()(Index rows, Index n, const Matrix<std::byte>& to, const Matrix<const std::byte>& from) const {
    const bool splits = holds_pixels(from, rows) && to.stride == 1;
    if (loops_ != nullptr && (splits || (holds_pixels(to, rows) && from.stride == 1))) {
      if (const ChannelLoop loop = loops_->channel_loop(splits, rows, n)) {
        return loop(n, to.data, from.data, (splits ? to.row_stride : from.row_stride) * size_, rows);
      }
    }
    if (loops_ != nullptr && rows > few_channels && n >= chunk && from.stride > 0) {
      // These arguments are valid by construction.
      return static_cast<void>(permute(as_view(from, rows, n), as_view(to, rows, n), {0, 1}, {.target = target_}));
    }
    for (Index k = 0; k < rows; ++k) {
      copy_run(size_, n, to.data + k * to.row_stride * size_, to.stride, from.data + k * from.row_stride * size_,
               from.stride);
    }
  }

 private:
  template <class Byte>
  static bool holds_pixels(const Matrix<Byte>& matrix, Index rows) {
    return matrix.row_stride == 1 && matrix.stride == rows;
  }

  template <class Byte>
  BasicAnyView<Byte> as_view(const Matrix<Byte>& matrix, Index rows, Index n) const {
    const TensorInfo info{type_, {rows, n}, {}, {matrix.row_stride, matrix.stride}};
    return {{matrix.data, storage_bytes(info)}, info};
  }

  DataType type_;
  Index size_;
  Target target_;
  const ReorderLoops* loops_;
};

}  // namespace qkern::inline QKERN_ISA::detail
