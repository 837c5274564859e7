// The kernels that take images.
#include "fuzz/kinds.hpp"

#include <qkern/qkern.hpp>

#include <algorithm>

namespace qkern::fuzz {
namespace {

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
  Dims& strides = call.in.info.strides;
  for (int axis = 0; axis < strides.rank() && !detail::facts_for(type).is_packed(); ++axis)
    strides[axis] *= choose.one_in(6) ? -1 : 1;
  return call;
}

DataType pixel_type(Choices& choose) {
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
  Call call = camera_call(choose, "select_channels", pixel_type(choose), shape, SelectChannels(channels));
  call.kernel = [by = SelectChannels(choose.spoiled(channels))](In in, Out out, Rounding, const Context& c) {
    return select_channels(in, out, by, c);
  };
  return call;
}

Shape any_image(Choices& choose) {
  const Index height = choose.between(1, choose.one_in(4) ? 40 : 5);
  const Index width = height > 5 ? choose.between(1, 70) : choose_width(choose);
  return image_shape(choose, height, width, choose.between(1, 4));
}

Call yuv_to_rgb_call(Choices& choose) {
  const auto format = static_cast<YuvFormat>(choose.below(7));
  const bool is_packed = detail::is_packed_yuv(format);
  const Shape shape = image_shape(choose, 3 * choose.between(0, 2), 2 * choose_width(choose), is_packed ? 2 : 1);
  const DataType type = format == YuvFormat::P010 ? DataType::QAsymmU16 : DataType::QAsymmU8;
  Call call = camera_call(choose, "yuv_to_rgb", type, shape, YuvToRgb{format});
  if (detail::is_planar_yuv(format) && !choose.spoils()) call.in.info.strides = {};
  const YuvToRgb by{static_cast<YuvFormat>(choose.spoiled(static_cast<Index>(format))),
                    choose.up_to(YuvMatrix::Bt2020Full)};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return yuv_to_rgb(in, out, by, c); };
  return call;
}

/// The planes of a frame lie anywhere in the input's buffer, and may overlap.
Call frame_call(Choices& choose) {
  const Index width = choose.between(1, 90);
  const Index height = choose.between(1, 5);
  Call call = camera_call(choose, "yuv_to_rgb of a frame", DataType::QAsymmU8, {height, width, 3}, YuvToRgb{});
  call.in = {.info = {DataType::QAsymmU8, {64 * width}}};
  choose_layout(choose, call.in);
  const YuvSampling sampling = choose.up_to(YuvSampling::Yuv420TenBit);
  const Index size = sampling == YuvSampling::Yuv420TenBit ? 2 : 1;
  std::array<std::array<Index, 3>, 3> planes{};
  for (auto& [offset, row_stride, pixel_stride] : planes) {
    const Index spacing = size * choose.between(1, 4);
    offset = choose.spoiled(size * choose.between(0, 3));
    row_stride = choose.spoiled(choose.one_in(2) ? 4 * size * width : spacing * width);
    pixel_stride = choose.spoiled(spacing);
  }
  call.kernel = [=, columns = choose.spoiled(width), rows = choose.spoiled(height)](In in, Out out, Rounding,
                                                                                    const Context& c) {
    const auto plane = [&](std::size_t k) {
      return YuvPlane(in.buffer(), 0).from(planes[k][0], planes[k][1], planes[k][2]);
    };
    return yuv_to_rgb({columns, rows, plane(0), plane(1), plane(2), sampling}, out, {}, c);
  };
  return call;
}

Resampling choose_resampling(Choices& choose, Interpolation interpolation) {
  const bool moves = (interpolation != Interpolation::Area && choose.one_in(2)) || choose.spoils();
  return {moves ? choose.up_to(CoordinateMode::CropAndResize) : CoordinateMode::HalfPixel,
          static_cast<NearestRule>(choose.spoiled(choose.between(moves ? 4 : 0, 8))),
          choose.up_to(ResizeArithmetic::Float),
          choose.one_in(2),
          choose.one_in(2),
          static_cast<std::uint8_t>(choose.spoiled(choose.between(2, 4))),
          choose.spoiled(-static_cast<float>(choose.below(9)) / 8)};
}

/// Targets may differ in the bits of a NaN that a filter makes, so the floats are ordinary ones.
Call resizing_call(Choices& choose, const char* name, const Shape& shape, const auto& valid) {
  Call call = camera_call(choose, name, pixel_type(choose), shape, valid);
  if (detail::facts_for(call.in.info.type).quantized) return call;
  for (std::size_t i = 1; i < call.in.bytes.size(); i += 2)
    call.in.bytes[i] = (call.in.bytes[i] & std::byte{0x83}) | std::byte{0x38};
  return call;
}

/// A resize, or a letterbox.
Call resize_call(Choices& choose) {
  const Shape shape = any_image(choose);
  const Index width = choose_width(choose);
  const Index height = choose.between(1, width > 90 ? 2 : 12);
  const bool has_borders = choose.one_in(3);
  Call call = resizing_call(choose, has_borders ? "letterbox" : "resize", shape, Resize{width, height});
  Resize by{choose.spoiled(width), choose.spoiled(height), choose.up_to(Interpolation::Area)};
  by.resampling = choose_resampling(choose, by.interpolation);
  by.shortest_edge = choose.spoiled(Index{0});
  by.longest_edge = choose.spoiled(Index{0});
  const detail::ImageAxes in = detail::ImageAxes::of(shape);
  const auto scale = [&](Index from, Index to) {
    const float length = static_cast<float>(to) + static_cast<float>(choose.between(-4, 9)) / 10;
    return double{choose.spoiled(choose.one_in(3) ? length / static_cast<float>(from) : 0.0f)};
  };
  by.scale_x = scale(in.width, width);
  by.scale_y = scale(in.height, height);
  by.has_alpha =
      (call.in.info.type == DataType::QAsymmU8 && in.channels % 2 == 0 && choose.one_in(2)) || choose.spoils();
  if (by.resampling.coordinates == CoordinateMode::CropAndResize) {
    const auto edge = [&](int least) {
      return choose.spoiled(static_cast<float>(choose.between(least, least + 4)) / 8);
    };
    by.roi = {edge(0), edge(0), edge(4), edge(4)};
  }
  const Letterbox box{by.width, by.height, {choose.spoiled(114.0f), 0, -3, 300}, by.interpolation, by.resampling};
  call.kernel = [by, box, has_borders](In in_view, Out out, Rounding, const Context& c) {
    return has_borders ? letterbox(in_view, out, box, c).status() : resize(in_view, out, by, c);
  };
  return call;
}

Call center_crop_call(Choices& choose) {
  const CenterCrop valid{choose.between(1, 90), choose.between(1, 8)};
  Call call = camera_call(choose, "center_crop", choose.type(), any_image(choose), valid);
  const CenterCrop by{choose.spoiled(valid.width), choose.spoiled(valid.height),
                      choose.up_to(CenterRounding::TransformersPil)};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return center_crop(in, out, by, c); };
  return call;
}

Call pad_to_multiple_call(Choices& choose) {
  const PadToMultiple valid{choose.between(1, 32), choose.between(1, 8)};
  Call call = camera_call(choose, "pad_to_multiple", choose.type(), any_image(choose), valid);
  const PadToMultiple by{choose.spoiled(valid.width), choose.spoiled(valid.height),
                         Fill::real(double{choose.any_float()})};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return pad_to_multiple(in, out, by, c); };
  return call;
}

Call orient_call(Choices& choose) {
  const Orient valid{static_cast<int>(choose.between(-3, 3)), choose.one_in(2)};
  const Shape shape = image_shape(choose, choose.between(0, 70), choose.between(0, 70), choose.between(1, 5));
  Call call = camera_call(choose, "orient", pixel_type(choose), shape, valid);
  const Orient by{static_cast<int>(choose.spoiled(Index{valid.quarter_turns})), valid.mirror};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return orient(in, out, by, c); };
  return call;
}

PointMap choose_map(Choices& choose) {
  const auto value = [&](float most) { return double{choose.spoiled(choose.generator().uniform(-most, most))}; };
  const float slope = choose.pick(std::array{1.0f, 5.0f, 16384.0f});
  return {value(slope), value(slope), value(40), value(slope), value(slope), value(40)};
}

Call warp_call(Choices& choose) {
  const Warp valid{choose.between(1, 70), choose.between(1, 40)};
  Call call =
      camera_call(choose, "warp", choose.one_in(2) ? DataType::QAsymmU8 : DataType::QAsymmS8, any_image(choose), valid);
  const Warp by{choose.spoiled(valid.width), choose.spoiled(valid.height), choose_map(choose), {choose.spoiled(5.0f)}};
  call.kernel = [by](In in, Out out, Rounding, const Context& c) { return warp(in, out, by, c); };
  return call;
}

Call regions_call(Choices& choose) {
  const Shape shape{choose.between(1, 30), choose.between(1, 70), choose.between(1, 4)};
  const Regions valid{2, choose.between(1, 40), choose.between(1, 10)};
  Call call = resizing_call(choose, "extract_regions", shape, valid);
  const bool warps = (detail::facts_for(call.in.info.type).quantized && choose.one_in(3)) || choose.spoils();
  Regions by{choose.spoiled(valid.count), choose.spoiled(valid.width), choose.spoiled(valid.height)};
  if (!warps) by.interpolation = choose.up_to(Interpolation::Area);
  by.resampling = choose_resampling(choose, by.interpolation);
  std::vector<ImageBox> boxes(choose.spoiled_length(2));
  std::vector<PointMap> maps(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const auto edge = [&](Index least, Index most) {
      return choose.spoiled(static_cast<float>(choose.between(least, most)) / 2);
    };
    boxes[i] = {edge(-40, 30), edge(-40, 30), edge(30, 200), edge(30, 100)};
    maps[i] = choose_map(choose);
  }
  call.kernel = [=](In in, Out out, Rounding, const Context& c) {
    return extract_regions(in, warps ? Places(maps) : Places(boxes), out, by, c);
  };
  return call;
}

}  // namespace

Call image_call(Choices& choose) {
  return choose.pick(std::array{crop_call, select_channels_call, yuv_to_rgb_call, frame_call, resize_call, resize_call,
                                center_crop_call, pad_to_multiple_call, orient_call, warp_call, regions_call})(choose);
}

}  // namespace qkern::fuzz
