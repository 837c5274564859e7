#include "fuzz/kinds.hpp"

#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/permute/permute.hpp>
#include <qkern/qkern.hpp>

#include <algorithm>
#include <array>

namespace qkern::fuzz {
namespace {

Call pad_call(Choices& choose) {
  const Shape shape = choose_shape(choose);
  Pad by{.before = shape, .after = shape, .mode = choose.up_to(PadMode::Wrap)};
  Shape padded = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool can_grow =
        (shape[axis] > 0 || by.mode == PadMode::Constant) && TensorInfo{.shape = padded}.element_count() < 1000;
    const Index most = !can_grow ? 0 : choose.one_in(8) && shape.rank() < 4 ? 12 : 2;
    Index croppable = std::max<Index>(shape[axis] - 1, 0);
    for (Dims* side : {&by.before, &by.after}) {
      (*side)[axis] = choose.one_in(6) ? -choose.between(0, croppable) : choose.between(0, most);
      croppable += std::min<Index>((*side)[axis], 0);
      padded[axis] += (*side)[axis];
    }
  }
  by.before = choose.spoiled(by.before);
  by.after = choose.spoiled(by.after);
  by.fill = {choose.generator().real(), choose.one_in(2)};

  Call call = call_between(choose, "pad", shape, padded, Values::Hard);
  if (choose.one_in(2) && !call.in.info.quantization.has_axis) {  // The codes are copied.
    call.out.info.type = call.in.info.type;
    call.out.info.quantization = call.in.info.quantization;
    choose_layout(choose, call.out);
  }
  call.kernel = [by](In in, Out out, Rounding rule, const Context& c) { return pad(in, out, by, rule, c); };
  return call;
}

/// Blocked parameters are a tensor of their own, which follows the same order.
void permute_blocks(const TensorInfo& in, const Permute& order, Tensor& out) {
  out.parameters = std::make_shared<Parameters>(*out.parameters);
  const auto permuted = [&]<class T>(std::span<const T> from, std::vector<T>& to) -> std::span<const T> {
    const TensorInfo grid{sizeof(T) == 2 ? DataType::Float16 : DataType::Float32, detail::parameter_shape(in)};
    if (from.empty()) return {};
    const Status status = permute(view(from, grid), view(to, *output_info(grid, order)), order, contexts().front());
    if (!status.ok()) fail(status.message());
    return to;
  };
  Quantization& q = out.info.quantization;
  q.scales = permuted(q.scales, out.parameters->scales);
  q.scale_bits = permuted(q.scale_bits, out.parameters->scale_bits);
  q.zero_points = permuted(q.zero_points, out.parameters->zero_points);
}

Call permute_call(Choices& choose) {
  Call call{.name = "permute"};
  call.in = choose_tensor(choose, choose.type(), choose_shape(choose), Values::Hard);
  const Dims axes = choose.generator().order(call.in.info.shape.rank());
  const auto order = choose.one_in(2) ? Permute::armnn : +[](const Dims& dims) noexcept { return Permute(dims); };
  call.out = {.info = *output_info(call.in.info, order(axes)), .parameters = call.in.parameters};
  if (call.in.info.quantization.block_size > 0) permute_blocks(call.in.info, order(axes), call.out);
  choose_layout(choose, call.out);
  fill(choose, call.in, Values::Hard, call.in.info);
  call.kernel = [by = order(choose.spoiled(axes))](In in, Out out, Rounding, const Context& c) {
    return permute(in, out, by, c);
  };
  return call;
}

/// HWC or NHWC.
Shape image_shape(Choices& choose, Index height, Index width, Index channels) {
  return choose.one_in(2) ? Shape{height, width, channels} : Shape{choose.between(0, 2), height, width, channels};
}

Index choose_width(Choices& choose) { return choose.between(1, choose.one_in(8) ? 900 : 90); }

/// A call with no kernel yet, whose output suits `valid`.
template <class Descriptor>
Call camera_call(Choices& choose, const char* name, DataType type, const Shape& shape, const Descriptor& valid) {
  Call call{.name = name, .in = {.info = {type, shape}}};
  call.out.info = *output_info(call.in.info, valid);
  for (Tensor* tensor : {&call.in, &call.out}) {
    choose_layout(choose, *tensor);
    if (choose.one_in(2)) continue;
    Dims& strides = tensor->info.strides = tensor->info.shape;  // Dense rows with gaps, as a camera gives them.
    Index stride = 1;
    for (int axis = strides.rank() - 1; axis >= 0; --axis) {
      strides[axis] = stride;
      stride *= std::max<Index>(tensor->info.shape[axis], 1);
      if (axis == strides.rank() - 2) stride += choose.between(0, 9);
    }
    tensor->bytes = std::vector<std::byte>(storage_bytes(tensor->info));
    for (std::byte& byte : tensor->bytes) byte = static_cast<std::byte>(choose.generator().bits());
  }
  return call;
}

DataType unpacked_type(Choices& choose) {
  return choose.pick(std::array{DataType::QAsymmU8, DataType::QAsymmS8, DataType::Float16, DataType::Float32});
}

Call crop_call(Choices& choose) {
  const Index height = choose.between(0, 5);
  const Index width = choose_width(choose);
  Crop part{.x = choose.between(0, width), .y = choose.between(0, height)};
  part.width = choose.between(0, width - part.x);
  part.height = choose.between(0, height - part.y);
  const Shape shape = image_shape(choose, height, width, choose.between(1, 5));
  Call call = camera_call(choose, "crop", choose.type(), shape, part);
  part = {choose.spoiled(part.x), choose.spoiled(part.y), choose.spoiled(part.width), choose.spoiled(part.height)};
  call.kernel = [part](In in, Out out, Rounding, const Context& c) { return crop(in, out, part, c); };
  return call;
}

Call select_channels_call(Choices& choose) {
  const Index count = choose.between(1, 5);
  Dims channels;
  for (Index left = choose.between(1, 5); left > 0; --left) channels.push_back(choose.between(0, count - 1));
  const Index height = choose.between(0, 3);
  const Shape shape = image_shape(choose, height, choose_width(choose), count);
  Call call = camera_call(choose, "select_channels", unpacked_type(choose), shape, SelectChannels(channels));
  call.kernel = [by = SelectChannels(choose.spoiled(channels))](In in, Out out, Rounding, const Context& c) {
    return select_channels(in, out, by, c);
  };
  return call;
}

Call yuv_to_rgb_call(Choices& choose) {
  const Index rows = 3 * choose.between(0, 2);
  const Shape shape = image_shape(choose, rows, 2 * choose_width(choose), 1);
  Call call = camera_call(choose, "yuv_to_rgb", DataType::QAsymmU8, shape, YuvToRgb{});
  const YuvToRgb by{choose.up_to(YuvFormat::NV21), choose.up_to(YuvMatrix::Bt709Full)};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return yuv_to_rgb(in, out, by, c); };
  return call;
}

/// A resize, or a letterbox.
Call resize_call(Choices& choose) {
  const DataType type = unpacked_type(choose);
  const Index height = choose.between(1, 5);
  const Index width = choose_width(choose);
  const Shape shape = image_shape(choose, height, width, choose.between(1, 4));
  const Resize valid{choose_width(choose), choose.between(1, 5), Interpolation::Nearest};
  const bool has_borders = choose.one_in(2);
  Call call = camera_call(choose, has_borders ? "letterbox" : "resize", type, shape, valid);
  const Letterbox by{choose.spoiled(valid.width),
                     choose.spoiled(valid.height),
                     {choose.spoiled(114.0f), 0, -3, 300},
                     detail::facts_for(type).quantized ? choose.up_to(Interpolation::Nearest) : valid.interpolation};
  call.kernel = [by, has_borders](In in, Out out, Rounding, const Context& c) {
    return has_borders ? letterbox(in, out, by, c).status()
                       : resize(in, out, {by.width, by.height, by.interpolation}, c);
  };
  return call;
}

}  // namespace

Call movement_call(Choices& choose) {
  return choose.pick(std::array{pad_call, permute_call, crop_call, select_channels_call, yuv_to_rgb_call, resize_call})(
      choose);
}

}  // namespace qkern::fuzz
