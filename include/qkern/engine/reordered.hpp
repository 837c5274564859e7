// Drivers walk a tensor in row-major order. A column-major or channels-last tensor is far faster to walk in the order
// of its memory, so a kernel whose maths allows it has its axes reordered first.
#pragma once

#include <qkern/engine/access/by_patches.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The axes in the order in which memory holds `walked`, except that those of extent 1 keep their places. It is empty
/// if that is their order already, or if either tensor has blocks of parameters, which fix the order.
QKERN_NOINLINE inline Dims better_order(const TensorInfo& walked, const TensorInfo& other) {
  if (!has_strides(walked) || is_blocked(walked.quantization) || is_blocked(other.quantization)) return {};
  const Dims by_memory = memory_order(walked);
  const Index* next = by_memory.begin();
  Dims order;
  bool is_new = false;
  for (int place = 0; place < walked.shape.rank(); ++place) {
    while (walked.shape[place] != 1 && walked.shape[static_cast<int>(*next)] == 1) ++next;
    order.push_back(walked.shape[place] == 1 ? place : *next++);
    is_new = is_new || order[place] != place;
  }
  return is_new ? order : Dims{};
}

/// Where an order puts an axis, which may count from the end. An empty order leaves it as it is.
inline int place_in(const Dims& order, int axis) {
  for (int place = 0; place < order.rank(); ++place) {
    if (order[place] == resolve_axis(axis, order.rank())) return place;
  }
  return axis;
}

/// Values for each axis, in a new order. Either list may be empty.
inline Dims in_order(const Dims& values, const Dims& order) {
  Dims moved = values;
  for (int place = 0; place < order.rank() && values.rank() > 0; ++place)
    moved[place] = values[static_cast<int>(order[place])];
  return moved;
}

/// A tensor with its axes in an order, which may be empty. It is valid until the end of the expression that makes it.
template <class Operand>
QKERN_NOINLINE Operand reordered(const Operand& tensor, const Dims& order, TensorInfo&& info = {}) {
  return order.rank() == 0 ? tensor : described_as(tensor, info = with_axes(tensor.info, order));
}

/// What a kernel that can work in place should read. If the two tensors are contiguous along different axes, and the
/// output is f32, this decodes the input into the output a patch at a time, and gives that. Otherwise it gives `in`.
QKERN_LAZY Source uncrossed(const Source& in, const Sink& out, Target target, Executor* executor) {
  if (out.info.type != DataType::Float32 || !(has_strides(in.info) || has_strides(out.info)) ||
      !driver::convert_by_patches<Unused...>(in, out, target, executor)) {
    return in;
  }
  const Decoding reals = decoding_for<DataType::Float32>();
  return {{{out.data, out.capacity, out.info, out.type}, reals.one}, reals.loops};
}

}  // namespace qkern::inline QKERN_ISA::detail
