// Rules on operators that only move elements.
#pragma once

#include <qkern/advisor/ethos_u/tensor_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

inline void reshape(Layer& layer) {
  const Tensor& in = layer.in();
  const Tensor& out = layer.out();
  if (!in.scales.empty() && !out.scales.empty()) {
    layer.insist(in.scales[0] == out.scales[0],
                 {"the input's scale is ", in.scales[0], " and the output's ", out.scales[0], ", but they must match"});
  }
  layer.insist(in.elements() == out.elements() || is_dynamic(in) || is_dynamic(out),
               {"it goes from ", in.shape, " to ", out.shape, ", but the number of elements must stay"});
}

inline void concatenation(Layer& layer) {
  const Tensor& out = layer.out();
  const Index given = layer.options().axis;
  if (!layer.insist(given >= -out.rank() && given < out.rank(), {"the output ", out.shape, " has no axis ", given}))
    return;
  const auto axis = static_cast<std::size_t>(given < 0 ? given + out.rank() : given);
  Index total = 0;
  for (const auto& [tensor, role, label] : layer.inputs()) {
    Extents joined = tensor->shape;
    if (axis < joined.size()) total += std::exchange(joined[axis], out.shape[axis]);
    layer.insist(joined == out.shape,
                 {label, " is ", tensor->shape, ", but must match the output ", out.shape, " on all but axis ", axis});
  }
  layer.insist(total == out.shape[axis] || (axis < out.signature.size() && out.signature[axis] < 0),
               {"the inputs add up to ", total, " along axis ", axis, ", but the output is ", out.shape});
}

inline void one_output_each(Layer& layer) {
  layer.require(layer.options().splits == std::ssize(layer.op().outputs),
                {"num_splits is ", layer.options().splits, ", but it has ", layer.op().outputs.size(), " outputs"});
}

inline void even_split(Layer& layer) {
  const Tensor& in = layer.in();
  Extents axes;
  if (!layer.read_parameter(0, axes) || axes.empty() ||
      !layer.insist(axes[0] > -in.rank() && axes[0] < in.rank(),
                    {"it splits axis ", axes[0], " of ", in.shape, ", but the axis must lie between ", 1 - in.rank(),
                     " and ", in.rank() - 1})) {
    return;
  }
  const Index extent = in.shape[static_cast<std::size_t>(axes[0] < 0 ? axes[0] + in.rank() : axes[0])];
  const Index parts = layer.options().splits;
  layer.insist(parts <= 0 || extent % parts == 0,
               {"an axis of ", extent, " does not split into ", parts, " equal parts"});
}

inline void sized_split(Layer& layer) {
  Extents sizes;
  if (!layer.read_parameter(0, sizes)) return;
  layer.insist(std::count(sizes.begin(), sizes.end(), -1) <= 1, {"the sizes are ", sizes, ", but only one may be -1"});
}

inline void strided_slice(Layer& layer) {
  Extents strides;
  if (!layer.expect(!layer.options().adds_or_skips_axes, {"it has an ellipsis or a new axis"}) ||
      !layer.read_parameter(2, strides)) {
    return;
  }
  bool steps_over_others = false;
  for (Index axis = 0; axis < std::ssize(strides); ++axis) {
    const Index place = layer.in().rank() - 1 - axis;
    steps_over_others = steps_over_others || (place != 1 && place != 2 && strides[static_cast<std::size_t>(axis)] != 1);
  }
  layer.require(!steps_over_others, {"the strides are ", strides, ", but must be 1 except along the height and width"});
  layer.require(std::all_of(strides.begin(), strides.end(), [](Index stride) { return stride >= 0; }),
                {"the strides are ", strides, ", but must not be negative"});
}

inline void pad_amounts(Layer& layer) {
  layer.require(layer.parameter().is_any_of({Int32, Int64}),
                {"the amounts are ", layer.parameter().type_name(), ", but must be INT32 or INT64"});
}

inline void padded_shape(Layer& layer) {
  Extents amounts;
  if (is_dynamic(layer.out()) || !layer.insist(layer.parameter().is_constant(), {"the amounts are not known"}) ||
      !layer.read_parameter(0, amounts)) {
    return;
  }
  Extents padded = layer.in().shape;
  for (std::size_t i = 0; i < std::min(amounts.size(), 2 * padded.size()); ++i) padded[i / 2] += amounts[i];
  layer.insist(amounts.size() >= 2 * padded.size() && padded == layer.out().shape,
               {"padding ", layer.in().shape, " by ", amounts, " does not give the output ", layer.out().shape});
}

inline void reverse(Layer& layer) {
  Extents axes;
  if (layer.read_parameter(0, axes))
    layer.require(axes.empty(), {"it reverses the axes ", axes, ", and the NPU cannot"});
}

inline void transpose_32_bits(Layer& layer, const Extents& order) {
  const Tensor& in = layer.in();
  if (!layer.at_most("the rank of an INT32 transpose", in.rank(), 4)) return;
  Extents nhwc = {0, 1, 2, 3};
  std::transform(order.begin(), order.end(), nhwc.end() - std::ssize(order),
                 [&](Index a) { return a + 4 - in.rank(); });
  if (nhwc == Extents{0, 1, 2, 3}) {
    layer.at_most("for an INT32 copy, the depth", in.depth(), most_extent / 2);
  } else if (nhwc == Extents{0, 2, 1, 3}) {
    layer.at_most("to swap the height and width of INT32, the batch", in.batch(), 1);
    layer.at_most("to swap the height and width of INT32, the larger", std::max(in.height(), in.width()), most_extent);
    layer.at_most("to swap the height and width of INT32, the depth", in.depth(), most_extent / 4);
  } else if (layer.require(nhwc == Extents{0, 1, 3, 2},
                           {"the order is ", order, ", but INT32 can only swap the width with the height or depth"})) {
    layer.at_most("to swap the last two axes of INT32, the larger", std::max(in.width(), in.depth()), most_extent);
    layer.at_most("to swap the last two axes of INT32, the product of the rest", in.batch() * in.height(), most_extent);
  }
}

inline void transpose(Layer& layer) {
  const Tensor& in = layer.in();
  layer.insist(layer.parameter().type == Int32,
               {"the order is ", layer.parameter().type_name(), ", but must be INT32"});
  layer.at_most("the rank", in.rank(), 8);
  Extents order;
  Extents unchanged(in.shape.size());
  std::iota(unchanged.begin(), unchanged.end(), 0);
  if (!layer.read_parameter(0, order) ||
      !layer.insist(order.size() == in.shape.size(), {"the order is ", order, " for the input ", in.shape}) ||
      !layer.expect(std::is_permutation(order.begin(), order.end(), unchanged.begin()), {"the order is ", order})) {
    return;
  }
  if (layer.is_on_u85()) return;
  if (in.type == Int32) return transpose_32_bits(layer, order);
  if (order == unchanged || in.elements() == 0) return;

  const auto outer = std::max<std::ptrdiff_t>(std::ssize(order) - 3, 0);
  const bool is_one_image = volume(in.shape, 0, static_cast<std::size_t>(outer)) == 1 &&
                            std::equal(order.begin(), order.begin() + outer, unchanged.begin());
  Extents sorted = in.shape;
  std::sort(sorted.begin(), sorted.end());
  if (is_one_image) {
    layer.at_most("the longest axis", sorted.back(), most_extent);
  } else {  // It is done as swaps of two axes, with all the others merged into one.
    layer.at_most("the product of all but the two shortest axes", volume(sorted, 2), most_extent);
  }
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
