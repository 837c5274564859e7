#include "workloads.hpp"

#include <cstddef>
#include <span>

namespace qkern::bench {
namespace {

using enum DataType;

/// Different values near `centre`, which live as long as the program.
template <std::size_t Count>
std::span<const float> around(float centre) {
  static std::vector<std::vector<float>> arrays;
  std::vector<float>& values = arrays.emplace_back(Count);
  for (std::size_t i = 0; i < Count; ++i) values[i] = centre * (1 + static_cast<float>(i % 17) / 37);
  return values;
}

struct Type {
  DataType type;
  Quantization quantization{};
};

Workload convert(const char* name, const Goal& goal, const Shape& shape, const Type& from, const Type& to,
                 Rounding rule = rounding::onnx) {
  return {name, goal, Convert{rule}, {from.type, shape, from.quantization}, {to.type, shape, to.quantization}};
}

template <class Descriptor>
Workload rearrange(const char* name, const Goal& goal, DataType type, const Shape& shape, const Descriptor& how) {
  const TensorInfo in{type, shape};
  return {name, goal, how, in, *output_info(in, how)};
}

Workload normalize(const char* name, const Goal& goal, const Shape& shape, const Operation& how) {
  return {name, goal, how, {Float32, shape}, {Float32, shape}};
}

std::vector<Workload> list_workloads() {
  const Type f32{Float32};
  const Type s8{QAsymmS8, {0.0371f, 3}};
  const Type u8{QAsymmU8, {0.0293f, 120}};
  const Shape small{65536};
  const Shape large{1 << 25};
  const Shape square{4096, 4096};
  const Pad by_three{.before = {3, 3, 0}, .after = {3, 3, 0}};
  const Pad reflect{.before = {3, 3, 0}, .after = {3, 3, 0}, .mode = PadMode::Reflect};
  const Pad by_one{.before = {1, 1, 0}, .after = {1, 1, 0}};
  const auto scales = [](int axis, std::span<const float> values) { return Type{QSymmS8, per_axis(axis, values)}; };
  const Type s4{QAsymmS4, per_block(1, 32, around<4096 * 128>(0.5f))};
  const TensorInfo frame{QAsymmU8, {1080, 1920, 3}};
  const Quantization model{0.0186585f, -14};
  return {
      convert("quantize_s8_64k", {0.9, "xnnpack"}, small, f32, s8),
      convert("quantize_s8_64k_armnn", {0.7, "xnnpack"}, small, f32, s8, rounding::armnn),
      convert("quantize_s8_64k_pytorch", {1.0, "xnnpack"}, small, f32, s8, rounding::pytorch),
      convert("quantize_s8_64", {2.0, "onednn"}, {64}, f32, s8),
      convert("quantize_s8_32m", {1.2, "xnnpack"}, large, f32, s8),
      convert("quantize_s16_64k", {0.65, "memcpy"}, small, f32, {QSymmS16, {0.000131f}}),
      convert("quantize_axis0", {1.1, "onednn"}, square, f32, scales(0, around<4096>(0.03f))),
      convert("quantize_axis1", {1.1, "onednn"}, square, f32, scales(1, around<4096>(0.03f))),
      convert("quantize_rgb", {2.5, "onednn"}, {224, 224, 3}, f32, scales(2, around<3>(0.03f))),
      convert("quantize_s4_block32", {0.8, "memcpy"}, square, f32, s4),
      {"dynamic_quantize_64k", {0.45, "memcpy"}, DynamicQuantize{}, {Float32, small}, {QAsymmU8, small}},
      convert("dequantize_s8_64k", {1.1, "xnnpack"}, small, s8, f32),
      convert("dequantize_s8_32m", {1.4, "xnnpack"}, large, s8, f32),
      convert("dequantize_s4_block32", {1.0, "memcpy"}, square, s4, f32),
      convert("requantize_64k", {2.5, "onednn"}, small, u8, s8),
      convert("cast_f16_64k", {0.95, "xnnpack"}, small, f32, {Float16}),
      convert("cast_bf16_64k", {0.65, "memcpy"}, small, f32, {BFloat16}),
      convert("cast_fp8_64k", {0.17, "memcpy"}, small, f32, {Float8E4M3FN}),
      rearrange("permute_u8_hwc_chw", {4.5, "onednn"}, QAsymmU8, {1080, 1920, 3}, Permute{2, 0, 1}),
      rearrange("permute_u8_chw_hwc", {4.0, "onednn"}, QAsymmU8, {3, 1080, 1920}, Permute{1, 2, 0}),
      rearrange("permute_f32_hwc_chw", {1.3, "onednn"}, Float32, {224, 224, 3}, Permute{2, 0, 1}),
      rearrange("permute_u8_56x56x256", {0.55, "memcpy"}, QAsymmU8, {56, 56, 256}, Permute{2, 0, 1}),
      rearrange("permute_f32_1024", {0.55, "memcpy"}, Float32, {1024, 1024}, Permute{1, 0}),
      rearrange("permute_u8_4096", {0.5, "memcpy"}, QAsymmU8, square, Permute{1, 0}),
      rearrange("permute_f32_heads", {0.85, "memcpy"}, Float32, {8, 128, 12, 64}, Permute{0, 2, 1, 3}),
      rearrange("permute_u8_6d", {0.15, "memcpy"}, QAsymmU8, {8, 10, 12, 6, 14, 16}, Permute{5, 4, 3, 2, 1, 0}),
      rearrange("pad_u8_constant", {0.7, "memcpy"}, QAsymmU8, {224, 224, 3}, by_three),
      rearrange("pad_u8_reflect", {0.5, "memcpy"}, QAsymmU8, {224, 224, 3}, reflect),
      rearrange("pad_f32_constant", {0.95, "memcpy"}, Float32, {112, 112, 64}, by_one),
      normalize("lrn_nchw", {1.2, "onednn"}, {1, 96, 55, 55}, LocalResponseNorm::onnx(5, 0.1f, 0.75f, 1)),
      normalize("lrn_nhwc", {0.35, "memcpy"}, {1, 55, 55, 96}, LocalResponseNorm::onnx(5, 0.1f, 0.75f, 1, -1)),
      normalize("layer_norm", {1.1, "onednn"}, {512, 768},
                LayerNorm{.gamma = around<768>(1), .beta = around<768>(0.1f)}),
      normalize("rms_norm", {0.7, "memcpy"}, {512, 768}, RmsNorm{.gamma = around<768>(1)}),
      normalize("l2_norm", {0.7, "memcpy"}, {512, 768}, L2Norm{}),
      normalize("instance_norm", {0.5, "memcpy"}, {1, 64, 128, 128},
                InstanceNorm{.gamma = around<64>(1), .beta = around<64>(0.1f)}),
      normalize("softmax", {0.35, "memcpy"}, {512, 1000}, Softmax{}),
      {"pipeline_1080p", {0.65, "memcpy"}, CameraJob{}, frame, {QAsymmS8, {3, 1088, 1920}, model}},
      {"pipeline_letterbox", {2.0, "opencv"}, CameraJob{.letterboxes = true}, frame, {QAsymmS8, {3, 608, 608}, model}},
  };
}

}  // namespace

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> list = list_workloads();
  return list;
}

}  // namespace qkern::bench
