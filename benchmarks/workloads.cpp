#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <span>
#include <utility>

namespace qkern::bench {
namespace {

using enum DataType;

/// Different values near `centre`, which live as long as the program.
std::span<const float> around(float centre, Index count) {
  static std::map<std::pair<float, Index>, std::vector<float>> arrays;
  std::vector<float>& values = arrays[{centre, count}];
  if (!values.empty()) return values;
  values.resize(static_cast<std::size_t>(count));
  std::size_t filled = std::min<std::size_t>(values.size(), 17);
  for (std::size_t i = 0; i < filled; ++i) values[i] = centre * (1 + static_cast<float>(i) / 37);
  for (; filled < values.size(); filled *= 2) {  // By doubling, since benchmarks/neon traces every instruction.
    std::copy_n(values.data(), std::min(filled, values.size() - filled), &values[filled]);
  }
  return values;
}

void fit_scales(TensorInfo& info) {
  Quantization& q = info.quantization;
  if (!q.has_axis) return;
  const Index extent = info.shape[q.axis];
  const Index blocks = q.block_size == 0 ? 0 : (extent + q.block_size - 1) / q.block_size;
  q.scales = around(q.scale, blocks == 0 ? extent : info.element_count() / extent * blocks);
}

void fit_weights(Operation& operation, const Shape& shape) {
  const auto fit = [&](auto* norm) {
    if (norm == nullptr) return;
    const Index count = shape[norm->axis < 0 ? norm->axis + shape.rank() : norm->axis];
    norm->gamma = around(1, count);
    if constexpr (requires { norm->beta; }) norm->beta = around(0.1f, count);
  };
  fit(std::get_if<LayerNorm>(&operation));
  fit(std::get_if<RmsNorm>(&operation));
  fit(std::get_if<InstanceNorm>(&operation));
}

Shape permuted(const Shape& shape, const Permute& order) {
  return detail::with_axes({.shape = shape}, order.axes()).shape;
}

/// An extent that is `at_1080p` for a frame 1920 wide.
Index in_proportion(const Shape& in, Index at_1080p) { return std::max<Index>(in[1] * at_1080p / 1920, 1); }

Shape padded(Shape shape, const Pad& pad) {
  for (int axis = 0; axis < pad.before.rank(); ++axis) shape[axis] += pad.before[axis] + pad.after[axis];
  return shape;
}

Shape output_shape(const Operation& operation, const Shape& in) {
  if (const auto* job = std::get_if<ResizeJob>(&operation)) {
    const Resize size = job->resize(in);
    const Index side = std::max<Index>(std::llround(job->crop * static_cast<double>(size.height)), 1);
    return job->crop > 0 ? Shape{side, side, in[2]} : Shape{size.height, size.width, in[2]};
  }
  if (is_one_of<ConvertFrame>(operation)) return {in[2] == 2 ? in[0] : in[0] / 3 * 2, in[1], 3};
  if (is_one_of<TurnJob>(operation)) return {in[1], in[0], in[2]};
  if (is_one_of<WarpJob>(operation)) return {in_proportion(in, 256), in_proportion(in, 256), in[2]};
  if (is_one_of<PhoneJob>(operation)) return {3, in_proportion(in, 640), in_proportion(in, 640)};
  if (is_one_of<RegionsJob>(operation)) return {RegionsJob::count, in_proportion(in, 112), in_proportion(in, 112), 3};
  if (const auto* job = std::get_if<CameraJob>(&operation)) {
    // In the proportions of a 1080p frame that becomes 608 x 608, or 1088 rows.
    const Index side = in_proportion(in, 608);
    return job->letterboxes ? Shape{in[2], side, side} : Shape{in[2], in[0] + (in[0] + 134) / 135, in[1]};
  }
  if (const auto* job = std::get_if<TensorJob>(&operation)) {
    const Shape bordered = padded(in, job->pad);
    return job->order.rank() > 0 ? permuted(bordered, Permute(job->order)) : bordered;
  }
  if (const auto* order = std::get_if<Permute>(&operation)) return permuted(in, *order);
  const auto* pad = std::get_if<Pad>(&operation);
  return pad != nullptr ? padded(in, *pad) : in;
}

Workload define(const char* name, const Goal& goal, const Shape& shape, const Elements& from, const Elements& to,
                const Operation& how = Convert{}) {
  Workload workload = work_on(shape, from, to, how);
  workload.name = name;
  workload.goal = goal;
  return workload;
}

std::vector<Workload> list_workloads() {
  const Elements f32{Float32};
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  const Elements u8{QAsymmU8, {0.0293f, 120}};
  const Elements bytes{QAsymmU8};
  const Elements s4{QAsymmS4, {.scale = 0.5f, .has_axis = true, .axis = 1, .block_size = 32}};
  const Elements model{QAsymmS8, {0.0186585f, -14}};
  const auto s8_along = [](int axis) { return Elements{QSymmS8, {.scale = 0.03f, .has_axis = true, .axis = axis}}; };
  const Shape small{65536};
  const Shape large{1 << 25};
  const Shape square{4096, 4096};
  const Shape picture{224, 224, 3};
  const Shape frame{1080, 1920, 3};
  const Pad by_three{.before = {3, 3, 0}, .after = {3, 3, 0}};
  const Pad reflect{.before = {3, 3, 0}, .after = {3, 3, 0}, .mode = PadMode::Reflect};
  const Pad by_one{.before = {1, 1, 0}, .after = {1, 1, 0}};
  const auto lrn = [](int axis) { return LocalResponseNorm::onnx(5, 0.1f, 0.75f, 1, axis); };
  const Shape yuv420{1620, 1920, 1};
  const auto resizing = [](Interpolation filter, const Resampling& rules, const Shape& from, double width,
                           double height, double crop = 0) {
    return ResizeJob{filter, rules, width / static_cast<double>(from[1]), height / static_cast<double>(from[0]),
                     crop / height};
  };
  const Shape photo{3024, 4032, 3};
  using enum Interpolation;
  return {
      define("quantize_s8_64k", {0.9, "xnnpack"}, small, f32, s8),
      define("quantize_s8_64k_armnn", {0.9, "xnnpack"}, small, f32, s8, Convert{rounding::armnn}),
      define("quantize_s8_64k_pytorch", {1.0, "xnnpack"}, small, f32, s8, Convert{rounding::pytorch}),
      define("quantize_s8_64", {1.0, "xnnpack"}, {64}, f32, s8),
      define("quantize_s8_32m", {1.1, "xnnpack"}, large, f32, s8),
      define("quantize_s16_64k", {0.8, "memcpy"}, small, f32, {QSymmS16, {0.000131f}}),
      define("quantize_axis0", {1.0, "memcpy"}, square, f32, s8_along(0)),
      define("quantize_axis1", {1.0, "memcpy"}, square, f32, s8_along(1)),
      define("quantize_rgb", {0.6, "memcpy"}, picture, f32, s8_along(2)),
      define("quantize_s4_block32", {0.9, "memcpy"}, square, f32, s4),
      define("dynamic_quantize_64k", {0.5, "memcpy"}, small, f32, bytes, DynamicQuantize{}),
      define("dequantize_s8_64k", {1.0, "xnnpack"}, small, s8, f32),
      define("dequantize_s8_32m", {1.4, "xnnpack"}, large, s8, f32),
      define("dequantize_s4_block32", {1.0, "memcpy"}, square, s4, f32),
      define("requantize_64k", {1.5, "xnnpack"}, small, u8, s8),
      define("cast_f16_64k", {1.0, "xnnpack"}, small, f32, {Float16}),
      define("cast_bf16_64k", {0.9, "memcpy"}, small, f32, {BFloat16}),
      define("cast_fp8_64k", {0.3, "memcpy"}, small, f32, {Float8E4M3FN}),
      define("permute_u8_hwc_chw", {1.0, "memcpy"}, frame, bytes, bytes, Permute{2, 0, 1}),
      define("permute_u8_chw_hwc", {1.1, "memcpy"}, {3, 1080, 1920}, bytes, bytes, Permute{1, 2, 0}),
      define("permute_f32_hwc_chw", {0.9, "memcpy"}, picture, f32, f32, Permute{2, 0, 1}),
      define("permute_u8_56x56x256", {0.65, "memcpy"}, {56, 56, 256}, bytes, bytes, Permute{2, 0, 1}),
      define("permute_f32_1024", {0.55, "memcpy"}, {1024, 1024}, f32, f32, Permute{1, 0}),
      define("permute_u8_4096", {0.6, "memcpy"}, square, bytes, bytes, Permute{1, 0}),
      define("permute_f32_heads", {0.95, "memcpy"}, {8, 128, 12, 64}, f32, f32, Permute{0, 2, 1, 3}),
      define("permute_u8_6d", {0.35, "memcpy"}, {8, 10, 12, 6, 14, 16}, bytes, bytes, Permute{5, 4, 3, 2, 1, 0}),
      define("pad_u8_constant", {0.75, "memcpy"}, picture, bytes, bytes, by_three),
      define("pad_u8_reflect", {0.65, "memcpy"}, picture, bytes, bytes, reflect),
      define("pad_f32_constant", {0.95, "memcpy"}, {112, 112, 64}, f32, f32, by_one),
      define("lrn_nchw", {2.0, "onednn"}, {1, 96, 55, 55}, f32, f32, lrn(1)),
      define("lrn_nhwc", {1.3, "onednn"}, {1, 55, 55, 96}, f32, f32, lrn(-1)),
      define("layer_norm", {1.4, "onednn"}, {512, 768}, f32, f32, LayerNorm{}),
      define("rms_norm", {0.85, "memcpy"}, {512, 768}, f32, f32, RmsNorm{}),
      define("l2_norm", {0.9, "memcpy"}, {512, 768}, f32, f32, L2Norm{}),
      define("instance_norm", {0.65, "memcpy"}, {1, 64, 128, 128}, f32, f32, InstanceNorm{}),
      define("softmax", {1.3, "xnnpack"}, {512, 1000}, f32, f32, Softmax{}),
      define("pipeline_1080p", {0.8, "memcpy"}, frame, bytes, model, CameraJob{}),
      define("pipeline_letterbox", {2.5, "opencv"}, frame, bytes, model, CameraJob{.letterboxes = true}),
      define("resize_pillow", {12, "pillow"}, frame, bytes, bytes,
             resizing(Bicubic, resampling::pillow, frame, 224, 224)),
      define("resize_torchvision", {2.0, "torchvision"}, frame, bytes, bytes,
             resizing(Bicubic, resampling::torchvision, frame, 224, 224)),
      define("resize_12mp", {2.0, "torchvision"}, photo, bytes, bytes,
             resizing(Bilinear, resampling::torchvision, photo, 384, 384)),
      define("resize_crop_pillow", {25, "pillow"}, frame, bytes, bytes,
             resizing(Bicubic, resampling::pillow, frame, 455, 256, 224)),
      define("resize_opencv", {2.0, "opencv"}, frame, bytes, bytes,
             resizing(Bilinear, resampling::opencv, frame, 608, 342)),
      define("resize_area", {8, "opencv"}, frame, bytes, bytes, resizing(Area, resampling::opencv, frame, 455, 256)),
      define("nv12_rgb", {1.3, "opencv"}, yuv420, bytes, bytes, ConvertFrame{YuvFormat::NV12}),
      define("i420_rgb", {1.3, "opencv"}, yuv420, bytes, bytes, ConvertFrame{YuvFormat::I420}),
      define("yuyv_rgb", {1.3, "opencv"}, {1080, 1920, 2}, bytes, bytes, ConvertFrame{YuvFormat::YUYV}),
      define("rotate_rgb", {2.0, "opencv"}, frame, bytes, bytes, TurnJob{}),
      define("warp_256", {1.5, "opencv"}, frame, bytes, bytes, WarpJob{}),
      define("pipeline_phone", {4.0, "opencv"}, yuv420, bytes, model, PhoneJob{}),
      define("pipeline_regions", {3.0, "opencv"}, yuv420, bytes, model, RegionsJob{}),
  };
}

}  // namespace

Resize ResizeJob::resize(const Shape& in) const {
  const auto share = [](double part, Index whole) {
    return std::max<Index>(std::llround(part * static_cast<double>(whole)), 1);
  };
  return {share(width, in[1]), share(height, in[0]), interpolation, true, resampling};
}

PointMap WarpJob::map(const Shape& in, Index side) {
  const double half = static_cast<double>(side) / 2;
  const double cosine = std::numbers::sqrt3 / 2;
  return PointMap{1, 0, -half, 0, 1, -half}.then(
      {cosine, -0.5, static_cast<double>(in[1]) / 2, 0.5, cosine, static_cast<double>(in[0]) / 2});
}

std::array<ImageBox, RegionsJob::count> RegionsJob::boxes(const Shape& in, int run) {
  const auto even = [&](Index at_1080p) {
    const Index pairs = in[1] * at_1080p / 3840;
    return static_cast<float>(2 * pairs);
  };
  std::array<ImageBox, count> list{};
  for (Index i = 0; i < count; ++i) {
    const Index k = i + run % 8 * count;
    const float left = even(k * 397 % 1580);
    const float top = even(k * 211 % 740);
    list[static_cast<std::size_t>(i)] = {left, top, left + std::max(even(280 + k * 13 % 42), 2.0f),
                                         top + std::max(even(280 + k * 29 % 42), 2.0f)};
  }
  return list;
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> list = list_workloads();
  return list;
}

Workload work_on(const Shape& shape, const Elements& from, const Elements& to, const Operation& how) {
  return reshaped({{}, {}, how, {from.type, {}, from.quantization}, {to.type, {}, to.quantization}}, shape);
}

Workload reshaped(Workload workload, const Shape& shape) {
  workload.in.shape = shape;
  if (takes_frame(workload.operation)) workload.in.shape = {shape[0] - shape[0] % 3, shape[1] - shape[1] % 2, shape[2]};
  workload.out.shape = output_shape(workload.operation, workload.in.shape);
  fit_scales(workload.in);
  fit_scales(workload.out);
  fit_weights(workload.operation, shape);
  return workload;
}

Workload shrunk(const Workload& workload, Index most) {
  Shape shape = workload.in.shape;
  const int last = shape.rank() - 1;
  const auto excess = [&](int axis) { return shape[axis] <= 4 ? 0 : shape[axis] * (axis == last ? 1 : 8); };
  while (TensorInfo{.shape = output_shape(workload.operation, shape)}.element_count() > most) {
    int longest = 0;
    for (int axis = 1; axis <= last; ++axis) longest = excess(axis) > excess(longest) ? axis : longest;
    if (excess(longest) == 0) break;
    for (int axis = 0; axis <= last; ++axis) {  // A frame keeps its proportions.
      const bool is_halved = axis == longest || (axis < 2 && takes_picture(workload.operation));
      if (is_halved) shape[axis] = std::max<Index>(shape[axis] / 2, 4);
    }
  }
  return reshaped(workload, shape);
}

}  // namespace qkern::bench
