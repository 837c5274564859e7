// What the adapters share about other libraries' strides.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/tensor_info.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// `info`, with the dense stride in place of each that is never advanced along: that of an axis of extent 1, and all
/// those of an empty tensor. Other libraries leave any value there, such as numpy's negative one after `x[::-1]`.
constexpr TensorInfo with_unused_strides_reset(TensorInfo info) {
  if (info.strides.rank() != info.shape.rank()) return info;
  const bool is_empty = info.element_count() == 0;
  for (int axis = 0; axis < info.shape.rank(); ++axis) {
    if (is_empty || info.shape[axis] == 1) info.strides[axis] = dense_stride(info.shape, axis);
  }
  return info;
}

}  // namespace qkern::inline QKERN_ISA::detail

#include <qkern/core/restore_macros.inl>
