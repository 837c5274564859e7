// Drivers walk a tensor in row-major order. A column-major or channels-last tensor is far faster to walk in the order
// of its memory, so a kernel whose maths allows it has its axes reordered first.
#pragma once

#include <qkern/engine/layout.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/engine/tile.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The axes in the order in which memory holds `walked`, except that those of extent 1 keep their places. It is empty
/// if that is their order already, or if either tensor has blocks of parameters, which fix the order.
QKERN_NOINLINE inline Dims stored_order(const TensorInfo& walked, const TensorInfo& other) {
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

/// Runs of this many elements repay the cost of starting each. The three channels of a padded pixel do not.
inline constexpr Index paying_run = 16;

/// The length of a tensor's runs with its axes in an order, which may be empty. It counts only up to `paying_run`.
QKERN_NOINLINE inline Index run_in_order(const TensorInfo& info, const Dims& order) {
  return lesser(Layout(order.rank() == 0 ? info : with_axes(info, order)).run_length(), paying_run);
}

/// Whether a tensor's memory holds it in runs that pay.
inline bool is_stored_in_runs(const TensorInfo& info) { return run_in_order(info, memory_order(info)) == paying_run; }

/// Whether two tensors of one rank are stored in different orders, and are worth a transpose from `in` to `out`.
QKERN_NOINLINE inline bool are_crossed(const TensorInfo& in, const TensorInfo& out) {
  return (has_strides(in) || has_strides(out)) && in.element_count() >= long_run &&
         stored_order(in, out) != stored_order(out, in) && is_stored_in_runs(out);
}

/// `stored_order`, or an empty one if that would cut either tensor into shorter runs.
QKERN_NOINLINE inline Dims better_order(const TensorInfo& walked, const TensorInfo& other) {
  const Dims order = stored_order(walked, other);
  if (order.rank() == 0 || other.element_count() == 0) return order;
  const Index before = lesser(run_in_order(walked, {}), run_in_order(other, {}));
  return lesser(run_in_order(walked, order), run_in_order(other, order)) < before ? Dims{} : order;
}

/// `better_order` for a kernel that adds up elements. The order changes its last bits, which must not depend on how
/// the input is stored. So the input is taken to be stored as the output is, and only its parameters count.
QKERN_NOINLINE inline Dims order_for_sums(const TensorInfo& in, const TensorInfo& out) {
  return is_blocked(in.quantization) ? Dims{} : better_order(out, out);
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

}  // namespace qkern::inline QKERN_ISA::detail
