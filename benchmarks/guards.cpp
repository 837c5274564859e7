#include "guards.hpp"

#include <utility>

namespace qkern::bench {
namespace {

using enum DataType;
using Guards = std::vector<Guard>;

/// Of 2^18 elements, which stay in the cache, and hide the cost of a call.
constexpr Shape matrix{512, 512};

Contender contender(std::string name, const Shape& shape, const Elements& from, const Elements& to,
                    const Operation& how = Convert{}) {
  return {std::move(name), work_on(shape, from, to, how)};
}

/// Eigen's default layout. A power of two crowds the cache's sets, and other extents leave tails.
void add_column_major(Guards& list) {
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  for (const Shape& shape : {matrix, Shape{383, 1000}}) {
    const std::string size = std::to_string(shape[0]) + "x" + std::to_string(shape[1]);
    const Contender quantize = contender("quantize_" + size, shape, {Float32}, s8);
    list.push_back({{"quantize_column_major_" + size, quantize.workload}, quantize});
    list.back().varied.workload.in.strides = {1, shape[0]};

    const Contender dequantize = contender("dequantize_" + size, shape, s8, {Float32});
    list.push_back({{"dequantize_column_major_" + size, dequantize.workload}, dequantize});
    list.back().varied.workload.out.strides = {1, shape[0]};
  }
  for (const auto& [name, shape] :
       {std::pair("planes", Shape{3, 224, 224}), {"pixels", Shape{224, 224, 3}}, {"heads", Shape{4, 128, 12, 64}}}) {
    const Contender quantize = contender(std::string("quantize_") + name, shape, {Float32}, s8);
    list.push_back({{quantize.name + "_column_major", quantize.workload}, quantize});
    Dims& strides = list.back().varied.workload.in.strides;
    for (Index stride = 1; const Index extent : shape) strides.push_back(std::exchange(stride, stride * extent));
  }
}

void add_dynamic_blocks(Guards& list) {
  for (const bool is_symmetric : {false, true}) {
    const std::string name = is_symmetric ? "dynamic_symmetric" : "dynamic_asymmetric";
    const Calibration choice{.is_symmetric = is_symmetric};
    const Elements codes{is_symmetric ? QSymmS8 : QAsymmU8};
    for (const Index block : {16, 32}) {
      list.push_back(
          {contender(name + "_block" + std::to_string(block), matrix, {Float32}, codes, DynamicQuantize{choice, block}),
           contender(name, matrix, {Float32}, codes, DynamicQuantize{choice})});
    }
  }
}

/// An odd amount of padding moves each code to the other half of a byte.
void add_packed_codes(Guards& list) {
  const auto add = [&](const std::string& name, const Operation& how) {
    list.push_back({contender(name + "_s4", matrix, {QAsymmS4}, {QAsymmS4}, how),
                    contender(name + "_s8", matrix, {QAsymmS8}, {QAsymmS8}, how)});
  };
  add("transpose", Permute{1, 0});
  add("pad_odd", Pad{.before = {1, 1}, .after = {1, 1}});
  add("pad_even", Pad{.before = {2, 2}, .after = {2, 2}});
}

Contender normalizing(std::string name, const Shape& shape, const Operation& how) {
  return contender(std::move(name), shape, {Float32}, {Float32}, how);
}

Contender in_groups(const std::string& name, Index length, const Operation& how) {
  return normalizing(name + "_of_" + std::to_string(length), {matrix[0] * matrix[1] / length, length}, how);
}

void add_short_groups(Guards& list) {
  list.push_back({normalizing("softmax_middle_axis", {32768, 4, 2}, Softmax{.axis = 1}),
                  normalizing("softmax_512x1000", {512, 1000}, Softmax{})});
  const auto add = [&](const std::string& name, const Operation& how) {
    for (const Index length : {4, 8, 16, 31}) list.push_back({in_groups(name, length, how), in_groups(name, 768, how)});
  };
  add("layer_norm", LayerNorm{});
  add("rms_norm", RmsNorm{});
  add("l2_norm", L2Norm{});
}

/// Both tensors column-major, as Eigen keeps them, or channels last, as PyTorch may.
void add_memory_orders(Guards& list) {
  const auto add = [&](const char* order, const Contender& plain) {
    list.push_back({{plain.name + order, plain.workload}, plain});
    for (TensorInfo* info : {&list.back().varied.workload.in, &list.back().varied.workload.out}) {
      const Shape& s = info->shape;
      info->strides = s.rank() == 2 ? Dims{1, s[0]} : Dims{s[1] * s[2] * s[3], 1, s[3] * s[1], s[1]};
    }
  };
  const Shape rows{383, 768};
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  const Convert in_integers{{.rescaling = Rescaling::FixedPointDouble}};
  add("_column_major", normalizing("layer_norm", rows, LayerNorm{}));
  add("_column_major", normalizing("rms_norm", rows, RmsNorm{}));
  add("_column_major", normalizing("softmax", rows, Softmax{}));
  add("_column_major", contender("dynamic_quantize", rows, {Float32}, {QAsymmU8}, DynamicQuantize{}));
  add("_column_major", contender("requantize", rows, {QAsymmU8, {0.0293f, 120}}, s8, in_integers));
  const Shape maps{1, 96, 55, 55};
  add("_channels_last", normalizing("instance_norm", maps, InstanceNorm{}));
  add("_channels_last", normalizing("lrn", maps, LocalResponseNorm::onnx(5, 0.1f, 0.75f, 1)));
  add("_channels_last", normalizing("pad", maps, Pad{.before = {0, 0, 1, 1}, .after = {0, 0, 1, 1}}));

  const Contender picture = contender("quantize_picture", {1, 3, 300, 300}, {Float32}, s8);
  list.push_back({{"quantize_from_channels_last", picture.workload}, picture});
  list.back().varied.workload.in.strides = {270000, 1, 900, 3};
  for (const Contender& plain : {normalizing("layer_norm", rows, LayerNorm{}),
                                 contender("pad", rows, s8, s8, Pad{.before = {1, 1}, .after = {1, 1}}),
                                 contender("requantize", rows, {QAsymmU8, {0.0293f, 120}}, s8, in_integers)}) {
    list.push_back({{plain.name + "_from_column_major", plain.workload}, plain});
    list.back().varied.workload.in.strides = {1, rows[0]};
  }
  const Contender responding = normalizing("lrn", maps, LocalResponseNorm::onnx(5, 1e-4f, 0.75f, 1));
  list.push_back({{"lrn_from_channels_last", responding.workload}, responding});
  list.back().varied.workload.in.strides = {maps[1] * maps[2] * maps[3], 1, maps[3] * maps[1], maps[1]};
  const Contender distinct_rows = normalizing("layer_norm", rows, LayerNorm{});
  list.push_back({{"layer_norm_of_a_repeated_row", distinct_rows.workload}, distinct_rows});
  list.back().varied.workload.in.strides = {0, 1};
}

/// The views that numpy's slices give of a picture, and orders of 16-bit elements.
void add_views(Guards& list) {
  const Shape picture{300, 300, 3};
  const Elements pixels{QAsymmU8, {0.0293f, 120}};
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  const auto add = [&](const char* view, const Dims& strides, const Contender& plain) {
    list.push_back({{plain.name + view, plain.workload}, plain});
    list.back().varied.workload.in.strides = strides;
  };
  for (const Contender& plain :
       {contender("quantize_picture", picture, {Float32}, s8),
        contender("dequantize_picture", picture, pixels, {Float32}),
        contender("split_picture", picture, pixels, pixels, Permute{2, 0, 1}),
        contender("pad_picture", picture, pixels, pixels, Pad{.before = {1, 1, 0}, .after = {1, 1, 0}})}) {
    add("_bgr", {900, 3, -1}, plain);
    add("_mirrored", {900, -3, 1}, plain);
    add("_rgbx", {1200, 4, 1}, plain);
  }
  add("_cropped", {1024, 3, 1}, contender("requantize_picture", picture, pixels, s8));
  const Shape rows{383, 768};
  add("_mirrored", {rows[1], -1}, contender("copy_f32", rows, {Float32}, {Float32}, Permute{0, 1}));
  add("_every_other", {2 * rows[1], 2}, contender("transpose_f32", rows, {Float32}, {Float32}, Permute{1, 0}));
  add("_from_column_major", {1, rows[0]}, contender("cast_f16_to_bf16", rows, {Float16}, {BFloat16}));
  add("_from_column_major", {1, rows[0]}, contender("layer_norm_f16", rows, {Float16}, {Float16}, LayerNorm{}));
  add("_from_channels_last", {270000, 1, 900, 3},
      contender("pad_planes", {1, 3, 300, 300}, pixels, pixels, Pad{.before = {0, 0, 1, 1}, .after = {0, 0, 1, 1}}));
}

void add_special_values(Guards& list) {
  const auto add = [&](const char* name, Input input, const Contender& plain) {
    list.push_back({{name, plain.workload}, plain});
    list.back().varied.workload.input = input;
  };
  add("l2_norm_zeros", Input::Zeros, in_groups("l2_norm", 768, L2Norm{}));
  add("layer_norm_nan", Input::NanInEachRow, in_groups("layer_norm", 768, LayerNorm{}));
}

/// From s16, since 8 bits to 8 with one scale is a table, and runs no integer loop to compare with.
void add_fixed_point_blocks(Guards& list) {
  const Convert in_integers{{.rescaling = Rescaling::FixedPointDouble}};
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  const float scale = 0.0001f;
  const Contender plain = contender("requantize_s16", matrix, {QSymmS16, {scale}}, s8, in_integers);
  for (const int axis : {1, 0}) {
    const Elements blocked{QSymmS16, {.scale = scale, .has_axis = true, .axis = axis, .block_size = 32}};
    list.push_back(
        {contender("requantize_block32_axis" + std::to_string(axis), matrix, blocked, s8, in_integers), plain});
  }
}

/// Fusing must never lose. A tenth is allowed for noise.
void add_fusion(Guards& list) {
  const auto add = [&](const std::string& name, const Shape& shape, const Elements& from, const Elements& to,
                       const TensorJob& job) {
    const Workload work = work_on(shape, from, to, job);
    list.push_back({{"fused_" + name, work}, {"unfused", work, prepare_unfused}, 1.1});
  };
  const Elements s8{QAsymmS8, {0.0371f, 3}};
  const Elements pixels{QAsymmU8, {1.0f}};
  const Pad around_maps{.before = {0, 0, 1, 1}, .after = {0, 0, 1, 1}};
  const Pad around_pixels{.before = {8, 8, 0}, .after = {8, 8, 0}};
  add("dequantize_transpose", {1, 84, 8400}, s8, {Float32}, {.order = {0, 2, 1}});
  add("standardize_pixels", {480, 640, 3}, pixels, {Float16}, {.standardizes = true, .pad = around_pixels});
  add("standardize_classes", {256, 256, 21}, s8, {Float16}, {.standardizes = true});
  add("pad_small_maps", {1, 256, 14, 14}, {Float16}, s8, {.pad = around_maps});
  add("pad_large_maps", {1, 16, 200, 200}, {Float32}, s8, {.pad = around_maps});
  add("pad_transpose", {8, 512, 7, 7}, s8, {Float32}, {.pad = around_maps, .order = {0, 2, 3, 1}});
}

/// A border of one element puts the output just past the input within their pages, which some copies take badly.
void add_narrow_border(Guards& list) {
  const auto padding = [](const char* name, Index border) {
    return contender(name, {1 << 16}, {Float32}, {Float32}, Pad{.before = {border}, .after = {0}});
  };
  list.push_back({padding("pad_by_1", 1), padding("pad_by_64", 64), 2});
}

/// A language model quantizes one token at a time, so the cost of a call counts.
void add_tokens(Guards& list) {
  const auto add = [&](const Contender& call) {
    list.push_back({call, {"bare_loop", call.workload, prepare_bare_loop, Check::WithinOneCode}, 1.5});
  };
  add(contender("token_bf16", {1, 4096}, {BFloat16}, {QAsymmU8}, DynamicQuantize{}));
  add(contender("token_f32_symmetric", {1, 4096}, {Float32}, {QSymmS8},
                DynamicQuantize{calibration::onnx.symmetric().narrow()}));
}

/// Planes, and pixels with a spare byte.
void add_image_layouts(Guards& list) {
  for (const Workload& workload : workloads()) {
    if (workload.name != "resize_pillow" && workload.name != "resize_opencv") continue;
    const Shape& shape = workload.in.shape;
    for (const auto& [layout, strides] :
         {std::pair("_planar", Dims{shape[1], 1, shape[0] * shape[1]}), {"_rgbx", {4 * shape[1], 4, 1}}}) {
      list.push_back({{workload.name + layout, workload}, {workload.name, workload}, 2});
      list.back().varied.workload.in.strides = strides;
    }
  }
}

}  // namespace

std::vector<Guard> guards() {
  Guards list;
  for (const auto add :
       {add_column_major, add_dynamic_blocks, add_packed_codes, add_short_groups, add_memory_orders, add_views,
        add_special_values, add_fixed_point_blocks, add_fusion, add_narrow_border, add_tokens, add_image_layouts}) {
    add(list);
  }
  return list;
}

}  // namespace qkern::bench
