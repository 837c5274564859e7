// Rules on operators that combine many elements: convolutions, matrix products, pools and reductions.
#pragma once

#include <qkern/advisor/ethos_u/tensor_rules.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

inline constexpr Index most_stride = 3;

inline void scan_at_most(Layer& layer, std::string_view what, std::optional<Index> value, Index limit) {
  layer.expect(value.has_value(), {what, " is not known: the model reads its buffers in too many forms"});
  if (value) layer.at_most(what, *value, limit);
}

inline void weights(Layer& layer) {
  // It keeps the accumulators from overflowing. The U85 has 8 more bits to spare for a 16-bit input.
  const Index most_sum = 127 * most_extent * (layer.is_on_u85() && layer.in().type == Int16 ? 256 : 1);
  const Tensor& all = layer.weights();
  if (!layer.require(all.is_any_of({Int8, UInt8}),
                     {"the weights are ", all.type_name(), ", but must be INT8 or UINT8"}) ||
      !all.has_values() || all.rank() == 0 || all.elements() == 0) {
    return;
  }
  const bool is_depthwise = layer.op().type == "DEPTHWISE_CONV_2D";
  if (255 * (all.elements() / (is_depthwise ? all.depth() : all.shape[0])) <= most_sum) return;
  scan_at_most(layer, "the sum of one output channel's absolute weights",
               layer.scans().largest_weight_sum(all, is_depthwise), most_sum);
}

inline void bias(Layer& layer) {
  const Operand* operand = layer.find(Role::Bias);
  if (operand == nullptr) return;
  const Tensor& all = *operand->tensor;
  layer.require(all.elements() <= all.depth(), {"the bias is ", all.shape, ", but must lie along its last axis"});
  layer.require(all.is_constant(), {"the bias is computed, but must be a constant"});
  layer.require(all.is_any_of({Int32, Int64}), {"the bias is ", all.type_name(), ", but must be INT32 or INT64"});
  if (!layer.expect(all.depth() == layer.out().depth(),
                    {"the bias is ", all.shape, " for the output ", layer.out().shape}) ||
      all.type != Int64 || !all.has_values()) {
    return;
  }
  scan_at_most(layer, "the largest bias", layer.scans().largest_element(all),
               (Index{1} << (layer.is_on_u85() ? 48U : 40U)) - 1);
}

inline void images(Layer& layer) {
  layer.expect(layer.in().rank() == 4 && layer.out().rank() == 4,
               {"it goes from ", layer.in().shape, " to ", layer.out().shape, ", not from NHWC to NHWC"});
}

inline Size2 kernel_of(const Layer& layer) {
  const Operand* operand = layer.find(Role::Weights);
  return operand != nullptr ? Size2{operand->tensor->height(), operand->tensor->width()} : layer.options().filter;
}

inline bool is_positive(Size2 size) { return size.h > 0 && size.w > 0; }

/// Whether the window ever leaves the input. SAME padding often needs none.
inline bool is_padded(const Layer& layer) {
  const Options& options = layer.options();
  if (!options.pads_same || !is_positive(options.stride)) return false;
  const auto overhangs = [](Index extent, Index kernel, Index stride, Index dilation) {
    const Index last_start = (extent - 1) / stride * stride;
    return last_start + (kernel - 1) * dilation >= extent;
  };
  const Size2 kernel = kernel_of(layer);
  return overhangs(layer.in().height(), kernel.h, options.stride.h, options.dilation.h) ||
         overhangs(layer.in().width(), kernel.w, options.stride.w, options.dilation.w);
}

inline void window(Layer& layer) {
  images(layer);
  has_options(layer);
  few_channels(layer);
  const Options& options = layer.options();
  layer.expect(is_positive(options.stride) && is_positive(options.dilation) && is_positive(kernel_of(layer)),
               {"the kernel is ", text_of(kernel_of(layer)), " with stride ", text_of(options.stride), " and dilation ",
                text_of(options.dilation)});
}

inline void filter(Layer& layer) {
  layer.expect(layer.weights().rank() == 4, {"the weights are ", layer.weights().shape});
  if (layer.weights().is_constant()) return;
  // The U85 can read weights as it reads features, but Vela can rearrange only constant ones.
  const Size2 dilation = layer.options().dilation;
  const bool is_plain = layer.op().type != "TRANSPOSE_CONV" && dilation.h == 1 && dilation.w == 1 &&
                        layer.weights().depth() == layer.in().depth();
  layer.expect(layer.is_on_u85() && is_plain, {"the weights are computed"});
}

/// A long stride is unrolled into one operation for each output row or column, which cannot pad or dilate.
inline void long_stride(Layer& layer) {
  const Options& options = layer.options();
  const Size2 stride = options.stride;
  if ((stride.h <= most_stride || layer.out().height() == 1) && (stride.w <= most_stride || layer.out().width() == 1)) {
    return;
  }
  layer.require(!is_padded(layer), {"the stride is ", text_of(stride), ", but with padding it must be at most 3"});
  layer.require(
      options.dilation.h == 1 && options.dilation.w == 1,
      {"the stride is ", text_of(stride), ", but with dilation ", text_of(options.dilation), " it must be at most 3"});
}

inline void groups(Layer& layer) {
  const Index depth = layer.in().depth();
  const Index group_depth = layer.weights().depth();
  const Index filters = layer.weights().batch();
  if (layer.insist(depth > 0 && group_depth > 0 && depth % group_depth == 0,
                   {"the input has ", depth, " channels, which must be a multiple of the weights' ", group_depth})) {
    layer.insist(filters % (depth / group_depth) == 0,
                 {"it has ", filters, " filters, which must be a multiple of its ", depth / group_depth, " groups"});
  }
}

inline void short_stride(Layer& layer) {
  layer.at_most("the stride's height", layer.options().stride.h, most_stride);
  layer.at_most("the stride's width", layer.options().stride.w, most_stride);
}

inline void depthwise(Layer& layer) {
  const Options& options = layer.options();
  layer.insist(layer.in().depth() * options.depth_multiplier == layer.out().depth(),
               {"the output has ", layer.out().depth(), " channels, but the input has ", layer.in().depth(),
                " and the depth multiplier is ", options.depth_multiplier});
}

inline void transposed_stride(Layer& layer) {
  const Size2 stride = layer.options().stride;
  const Size2 kernel = kernel_of(layer);
  const Size2 in{layer.in().height(), layer.in().width()};
  const bool is_square = stride.h == stride.w && (stride.h == 1 || stride.h == 2);
  const bool is_along_row = stride.h == 1 && stride.w == 2 && in.h == 1 && kernel.h == 1;
  const bool is_along_column = stride.h == 2 && stride.w == 1 && in.w == 1 && kernel.w == 1;
  layer.require(is_square || is_along_row || is_along_column,
                {"the stride is ", text_of(stride), " for the input ", text_of(in), " and the kernel ", text_of(kernel),
                 ", but must be 1x1 or 2x2, or 2 along the only axis that those two have"});
}

inline void transposed_shape(Layer& layer) {
  const Size2 stride = layer.options().stride;
  const Size2 kernel = kernel_of(layer);
  const Size2 in{layer.in().height(), layer.in().width()};
  const Size2 out{layer.out().height(), layer.out().width()};
  const auto spread = [&](Index extent, Index step, Index taps) {
    return extent * step + (layer.options().pads_same ? 0 : std::max<Index>(taps - step, 0));
  };
  const Size2 whole{spread(in.h, stride.h, kernel.h), spread(in.w, stride.w, kernel.w)};
  layer.require(out.h == whole.h && out.w == whole.w,
                {"the output is ", text_of(out), ", but this input, stride and padding must give ", text_of(whole)});
}

inline void large_pool(Layer& layer) {
  const Size2 kernel = kernel_of(layer);
  layer.at_most("the kernel's height", kernel.h, 256);
  layer.at_most("the kernel's area", kernel.h * kernel.w, most_extent);
}

inline void average_pool(Layer& layer) {
  if (!is_padded(layer)) return large_pool(layer);
  layer.at_most("with padding, the kernel's height", kernel_of(layer).h, 8);
  layer.at_most("with padding, the kernel's width", kernel_of(layer).w, 8);
}

/// A product of two computed matrices, or any batched one.
inline void matrix_product(Layer& layer) {
  const Tensor& in = layer.in();
  layer.require(in.type == Int8, {"the input is ", in.type_name(), ", but a product of two activations takes INT8"});
  layer.at_most("the summed axis", layer.options().transposes_left ? in.width() : in.depth(), most_extent);
  layer.at_most("the output's depth", layer.out().depth(), most_extent);
}

inline void fully_connected(Layer& layer) {
  const Tensor& all = layer.weights();
  layer.require(all.rank() >= 2 && all.elements() == all.shape[0] * all.depth(),
                {"the weights are ", all.shape, ", but only their first and last axes may be over 1"});
  layer.insist(!layer.options().keeps_rank || layer.in().rank() == layer.out().rank(),
               {"keep_num_dims is set, but it goes from ", layer.in().shape, " to ", layer.out().shape});
  if (!all.is_constant() && !layer.is_on_u85()) return matrix_product(layer);
  layer.expect(all.depth() <= most_extent, {"each output sums ", all.depth(), " inputs"});
  layer.expect(layer.in().type != Int32, {"the input is INT32"});
}

inline void batched(Layer& layer) {
  const Tensor& a = layer.in(0);
  const Tensor& b = layer.in(1);
  bool fits = a.rank() >= 2 && b.rank() >= 2 && layer.out().rank() == std::max(a.rank(), b.rank());
  for (std::size_t place = 2; place < layer.out().shape.size(); ++place) fits = fits && broadcasts_at(layer, place);
  layer.insist(fits, {"the matrices ", a.shape, " and ", b.shape, " do not broadcast to ", layer.out().shape});
}

inline void mean(Layer& layer) {
  const Tensor& in = layer.in();
  layer.at_most("the batch", in.batch(), 1);
  layer.expect(in.elements() == in.batch() * in.height() * in.width() * in.depth(),
               {"the input ", in.shape, " has an extent over 1 before its last four axes"});
  layer.require(!layer.is_on_u85() || !in.is_any_of({Int32, Int64, Bool}),
                {"the input is ", in.type_name(), ", but must be INT8, UINT8 or INT16"});
  Extents axes;
  if (!layer.read_parameter(0, axes) || !layer.expect(layer.parameter().type == Int32, {"the axes are INT64"})) return;
  Index count = 1;
  for (Index axis = 0; axis < in.rank(); ++axis) {
    if (std::count(axes.begin(), axes.end(), axis) + std::count(axes.begin(), axes.end(), axis - in.rank()) == 0)
      continue;
    const Index extent = in.shape[static_cast<std::size_t>(axis)];
    count *= extent;
    layer.at_most(join({"the length of the averaged axis ", axis}), extent, 4096);
    layer.require(axis + 1 < in.rank() || in.height() == 1 || in.width() == 1 || in.depth() == 1,
                  {"it averages the channels of ", in.shape, ", so the height, width or depth must be 1"});
  }
  // The sum of that many of the type's largest magnitude is 2^31.
  const Index most = in.type == Int16 ? 1 << 16 : in.type == UInt8 ? 1 << 23 : 1 << 24;
  layer.at_most("the number of elements in each mean", count, most);
}

inline void arg_max(Layer& layer) {
  layer.insist(layer.out().is_any_of({Int32, Int64}),
               {"the output is ", layer.out().type_name(), ", but must be INT32 or INT64"});
}

inline void short_last_axis(Layer& layer) {
  layer.at_most("the input's depth", layer.in().depth(), 127);
  Extents axes;
  if (!layer.read_parameter(0, axes) || axes.empty()) return;
  layer.require(axes[0] == -1 || axes[0] == layer.in().rank() - 1,
                {"it searches axis ", axes[0], " of ", layer.in().shape, ", but must search the last"});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
