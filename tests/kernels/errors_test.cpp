#include <qkern/access.hpp>
#include <qkern/debug.hpp>
#include <qkern/pipeline.hpp>

#include "support/random.hpp"

namespace qkern::test {
namespace {

constexpr DataType f32 = DataType::Float32;
constexpr DataType s8 = DataType::QAsymmS8;

/// Buffers that must come through every refusal unchanged.
struct Refusals {
  std::vector<float> x = std::vector<float>(24, 1.0f);
  std::vector<float> y = std::vector<float>(24, 7.0f);
  std::vector<std::int8_t> q = std::vector<std::int8_t>(24, 7);
  View<f32> in = view<f32>(x, {2, 3});
  View<f32> out = view<f32>(y, {2, 3});

  void expect(const Status& status, const std::string& message) const {
    CHECK_EQ(status.code(), StatusCode::InvalidArgument);
    CHECK_EQ(std::string(status.message()), message);
    CHECK_EQ(x, std::vector<float>(24, 1.0f));
    CHECK_EQ(y, std::vector<float>(24, 7.0f));
    CHECK_EQ(q, std::vector<std::int8_t>(24, 7));
  }

  void expect_parameters(const Quantization& parameters, const std::string& why) {
    expect(quantize(in, view<s8>(q, {2, 3}, parameters)), "quantize: out: " + why);
    expect(dequantize(view<s8>(q, {2, 3}, parameters), out), "dequantize: in: " + why);
  }
};

}  // namespace

TEST_SUITE("errors") {
  TEST_CASE_FIXTURE(Refusals, "shapes and buffers") {
    constexpr Index huge = Index{1} << 40;
    expect(cast(in, view<f32>(y, {3, 2})), "cast: out: shape must be [2, 3], but is [3, 2]");
    expect(cast(view<f32>(x, {5, 5}), out), "cast: in: the buffer holds 24 elements, but the tensor spans 25");
    expect(cast(in, view<f32>(y, {2, -3})), "cast: out: shape [2, -3] has a negative extent");
    expect(cast(view<f32>(x, {huge, 0, huge}), out),
           "cast: in: the size of shape [1099511627776, 0, 1099511627776] overflows");
    expect(cast(view<f32>(x, {~std::uint64_t{0}}), out), "cast: in: the size of shape [9223372036854775807] overflows");
    expect(cast(view<f32>(x, std::vector<int>(9, 1)), out), "cast: in: shape has more than 8 axes");
  }

  TEST_CASE_FIXTURE(Refusals, "strides") {
    expect(cast(in.with_strides({1}), out), "cast: in: strides [1] must have one value per axis of shape [2, 3]");
    expect(cast(in, out.with_strides({3, -1})), "cast: out: strides [3, -1] must not be negative");
    expect(cast(in.with_strides({-22, 1}), out), "cast: in: the buffer holds 24 elements, but the tensor spans 25");
    expect(dequantize(view(x, {DataType::QAsymmU4, {2, 3}, {.scale = 1}, {3, -1}}), out),
           "dequantize: in: strides [3, -1] must not be negative for QAsymmU4, which is packed");
    expect(cast(in.with_strides({22, 1}), out), "cast: in: the buffer holds 24 elements, but the tensor spans 25");
    expect(cast(in.with_strides({1, Index{1} << 62}), out),
           "cast: in: the size that strides [1, 4611686018427387904] span overflows");
    expect(cast(in, out.with_strides({2, 1})), "cast: out: strides [2, 1] make elements of shape [2, 3] overlap");
    expect(cast(in, out.with_strides({0, 1})), "cast: out: strides [0, 1] make elements of shape [2, 3] overlap");
  }

  TEST_CASE_FIXTURE(Refusals, "quantization") {
    expect(quantize(in, view<s8>(q, {2, 3}, {0.0f})), "quantize: out: scale must be finite and positive, but is zero");
    expect(quantize(in, view<s8>(q, {2, 3}, {-1.0f})),
           "quantize: out: scale must be finite and positive, but is negative");
    expect(quantize(in, view<s8>(q, {2, 3}, {.scale = 1e-9f, .scale_type = DataType::Float16})),
           "quantize: out: scale must be finite and positive, but is zero");
    expect_parameters({std::nanf("")}, "scale must be finite, but is NaN");
    expect_parameters({HUGE_VALF}, "scale must be finite, but is infinite");
    expect_parameters({.scale = 1e5f, .scale_type = DataType::Float16}, "scale must be finite, but is infinite");
    expect_parameters({.scale = 1, .scale_type = s8}, "scale_type must be Float32, Float16 or BFloat16");
    expect_parameters({1.0f, 128}, "zero point 128 is outside the range of QAsymmS8, -128 to 127");

    const std::array scales = {1.0f, 2.0f};
    const std::array bad_scales = {1.0f, -HUGE_VALF};
    const std::array<std::int32_t, 1> one_zero_point = {0};
    const std::array<std::int32_t, 2> bad_zero_points = {0, -129};
    expect_parameters(per_axis(1, scales), "axis 1 needs 3 scales, but has 2");
    expect_parameters(per_axis(-3, scales), "quantization axis -3 is out of range for rank 2");
    expect_parameters(per_axis(0, bad_scales), "scales[1] must be finite, but is infinite");
    expect_parameters(per_axis(0, scales, one_zero_point), "axis 0 needs 2 zero points, but has 1");
    expect_parameters(per_axis(0, scales, bad_zero_points),
                      "zero point -129 is outside the range of QAsymmS8, -128 to 127");
    const std::array<std::uint16_t, 2> bad_halves = {0x3c00, 0x7c00};
    expect_parameters(per_axis(0, Float16Scales{bad_halves}), "scales[1] must be finite, but is infinite");
    const std::array<std::uint16_t, 2> bad_bfloats = {0x7c00, 0xffc0};
    expect_parameters(per_axis(0, BFloat16Scales{bad_bfloats}), "scales[1] must be finite, but is NaN");
    expect_parameters({.has_axis = true, .scales = scales, .scale_type = DataType::Float16},
                      "give scales if scale_type is Float32, and scale_bits if it has 16 bits");
    expect_parameters(per_block(1, 0, scales), "block_size must be positive");
    expect_parameters(per_block(1, 2, scales), "blocks of 2 need [2, 2] scales, but there are 2");
    expect(cast(in, view(q, {DataType::Float8E5M2, {2, 3}, {0.5f}})),
           "cast: in is Float32 and out is Float8E5M2 with a scale; use quantize");
    expect(quantize(in, view(q, {DataType::Float8E5M2, {2, 3}, {1.0f, 1}})),
           "quantize: out: zero point 1 is outside the range of Float8E5M2, 0 to 0");
    expect(dequantize(view(q, {DataType::QAsymmU4, {49}, {1.0f}}), out),
           "dequantize: in: the buffer holds 48 elements, but the tensor spans 49");
    expect_parameters({.scales = scales}, "scales or zero_points are given without has_axis; use per_axis()");
    expect(cast(view<f32>(x, {2, 3}, {0.5f}), out), "cast: in: Float32 takes no scale or zero point");
  }

  TEST_CASE_FIXTURE(Refusals, "codes that were given no parameters") {
    const std::string why = ": QAsymmS8 codes need a scale; give the parameters, or {.scale = 1} for raw values";
    const auto bare = view<s8>(q, {2, 3});
    const std::vector<std::int8_t> others(6);
    const auto scaled = view<s8>(others, {2, 3}, {0.5f});
    expect(quantize(in, bare), "quantize: out" + why);
    expect(dequantize(bare, out), "dequantize: in" + why);
    expect(requantize(scaled, bare), "requantize: out" + why);
    expect(requantize(bare, view<s8>(q, {2, 3}, {0.5f}), rounding::xnnpack), "requantize: in" + why);
    expect(requantize(scaled, bare, Requantize{.clamp = {0, 5}}), "requantize: out" + why);
    expect(pad(scaled, bare, {}), "pad: out" + why);
    expect(standardize(in, bare, {}), "standardize: out" + why);
    expect(softmax(bare, out), "softmax: in" + why);
    expect(layer_norm(in, bare), "layer_norm: out" + why);
    expect(local_response_norm(bare, out, {}), "local_response_norm: in" + why);
    expect(choose_quantization(bare, s8).status(), "choose_quantization: in" + why);
    expect(make_decoder(bare).status(), "make_decoder: in" + why);
    expect(make_encoder(bare).status(), "make_encoder: out" + why);
    expect(compare(bare, in).status(), "compare: actual" + why);
    expect((Pipeline(bare.info()) << to<f32>()).plan().status(), "stage 1, to: in" + why);
    expect((Pipeline(in.info()) << to<s8>()).plan().status(), "stage 1, to: out" + why);
    expect((Pipeline(bare.info()) << Softmax{}).plan().status(), "stage 1, softmax: in" + why);
  }

  TEST_CASE_FIXTURE(Refusals, "images that are channels-first") {
    const TensorInfo planes{DataType::QAsymmU8, {1, 3, 480, 640}};
    const std::string why = ": in: shape [1, 3, 480, 640] looks channels-first; permute it to [N, H, W, C] first";
    expect(output_info(planes, Resize{224, 224}).status(),
           "resize" + why + ", or view it as [N * C, H, W, 1]. If its channels are last, set is_channels_last");
    expect(output_info(planes, Letterbox{224, 224}).status(), "letterbox" + why);
    expect(output_info(planes, Crop{0, 0, 2, 2}).status(),
           "crop" + why + ", or use pad with negative amounts, which crops any axes");
    expect(output_info(planes, SelectChannels{2, 1, 0}).status(),
           "select_channels" + why + ". If its channels are last, view it as [pixels, C]");
    CHECK_FALSE(output_info({planes.type, {1, 28, 28}}, Resize{7, 7}).ok());
    CHECK_EQ(output_info(planes, Resize{.width = 2, .height = 5, .is_channels_last = true})->shape,
             Shape{1, 5, 2, 640});
    CHECK(output_info({planes.type, {1, 7, 7, 640}}, Resize{14, 14}).ok());
    CHECK(output_info({planes.type, {1, 3, 480, 4}}, Resize{14, 14}).ok());
  }

  TEST_CASE_FIXTURE(Refusals, "types and buffers known only at run time") {
    expect(quantize(AnyView(in), AnyView(out)), "quantize: in is Float32 and out is Float32; use cast");
    expect(cast(view(x, {DataType::User3, {2, 3}}), out),
           "cast: in: type 131 is not built in, so it needs a typed view");
    expect(cast(view(std::as_bytes(std::span(x)).subspan(1), in.info()), out),
           "cast: in: the buffer is not aligned to the 4 bytes of Float32");
    expect(permute(in, view(q, {s8, {3, 2}}), {1, 0}),
           "permute: out: type must be the input's, since permute only moves codes");
  }

  TEST_CASE_FIXTURE(Refusals, "overlap") {
    const std::string inexact = ": in and out overlap, but differ in address, element size or strides";
    expect(cast(in, view<f32>(std::span(x).subspan(5), {2, 3})), "cast" + inexact);
    expect(cast(in, in.with_strides({1, 2})), "cast" + inexact);
    expect(quantize(in, view(x, {s8, {2, 3}})), "quantize" + inexact);
    expect(pad(in, in, {}), "pad: in and out overlap, and this kernel cannot work in place");
    expect(permute(in, in, {0, 1}), "permute: in and out overlap, and this kernel cannot work in place");
    expect(local_response_norm(in, in, {}),
           "local_response_norm: in and out overlap, and this kernel cannot work in place");
    const std::span<const float> inside = std::span(y).first(3);
    expect(standardize(in, out, {.mean = inside}), "standardize: mean and out overlap");
    expect(layer_norm(in, out, {.gamma = inside}), "layer_norm: gamma and out overlap");
    expect(dequantize(view<s8>(q, {2, 3}, per_axis(1, inside)), out),
           "dequantize: in: its scales or zero points lie inside out");
  }

  TEST_CASE_FIXTURE(Refusals, "pad") {
    expect(pad(in, out, {.before = {1}}), "pad: before is [1], but needs one amount per axis of shape [2, 3]");
    expect(pad(in, out, {.after = {0, 1}}), "pad: out: shape must be [2, 4], but is [2, 3]");
    expect(pad(in, out, {.before = {0, -2}, .after = {0, -2}}),
           "pad: before and after crop 4 elements from axis 1, which has 3");
    expect(pad(in, out, {.before = {-2, 0}, .after = {2, 0}, .mode = PadMode::Edge}),
           "pad: mode makes borders from the input, but axis 0 has no elements left");
    expect(pad(in, out, {.after = {0, std::numeric_limits<Index>::min()}}),
           "pad: after: -9223372036854775808 overflows");
  }

  TEST_CASE_FIXTURE(Refusals, "permute") {
    expect(permute(in, out, {0}), "permute: order [0] must name each of 2 axes");
    expect(permute(in, out, {1, -1}), "permute: order [1, -1] names axis 1 twice");
    expect(permute(in, out, Permute::armnn({0, 2})), "permute: mapping [0, 2]: axis 2 is out of range for rank 2");
    expect(permute(in, out, {1, 0}), "permute: out: shape must be [3, 2], but is [2, 3]");

    const std::vector<std::int8_t> codes(4);
    const std::array scales = {1.0f, 2.0f};
    expect(permute(view<s8>(codes, {2, 2}, per_axis(0, scales)), view<s8>(q, {2, 2}, per_axis(0, scales)), {1, 0}),
           "permute: out: the input's per-axis quantization must follow its axis to axis 1");
    expect(permute(view<s8>(codes, {2, 2}, {0.5f}), view<s8>(q, {2, 2}), {1, 0}),
           "permute: out: scale and zero point must be the input's, since permute only moves codes");
  }

  TEST_CASE_FIXTURE(Refusals, "normalizations") {
    const std::array two = {1.0f, 0.0f};
    expect(standardize(in, out, {.mean = two}), "standardize: mean has 2 values, but axis 1 has extent 3");
    expect(standardize(in, out, {.axis = 2, .mean = two}), "standardize: axis 2 is out of range for rank 2");
    expect(standardize(in, out, {.axis = 0, .stddev = two}),
           "standardize: stddev[1] must be finite and positive, but is zero");
    expect(layer_norm(in, out, {.axis = -3}), "layer_norm: axis -3 is out of range for rank 2");
    expect(layer_norm(in, out, {.epsilon = -1}), "layer_norm: epsilon must be finite and at least 0, but is negative");
    expect(layer_norm(in, out, {.beta = two}), "layer_norm: beta has 2 values, but the normalized axes hold 3");

    const auto lrn = [&](const LocalResponseNorm& norm, const std::string& why) {
      expect(local_response_norm(in, out, norm), "local_response_norm: " + why);
    };
    lrn({.size = 0}, "size must be at least 1, but is 0");
    lrn(LocalResponseNorm::compute_library(4, 1, 1, 1), "size must be odd in this convention, but is 4");
    lrn({.beta = HUGE_VALF}, "beta must be finite, but is infinite");
    lrn({.axis = 2}, "axis 2 is out of range for rank 2");
    lrn({.region = LocalResponseNorm::Region::InMap2D},
        "in: this region needs at least 3 axes, but the shape is [2, 3]");
  }
}

}  // namespace qkern::test
