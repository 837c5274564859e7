#include <qkern/qkern.hpp>
#include <qkern/self_check.hpp>

#include "pin.hpp"

namespace pin {

using namespace qkern;

using Reals = View<DataType::Float32>;
using Codes = View<DataType::QAsymmU8>;

void conversions(Reals x, Codes q, Rounding r, const Context& c) {
  are<Status>(quantize(x, q, r, c), quantize(x, q, c), quantize(x, q), dequantize(q, x, r, c), dequantize(q, x, c),
              dequantize(q, x), cast(x, x, r, c), cast(x, x, c), cast(x, x), self_check());
}

void requantization(Codes q, std::span<const std::int32_t> values, Rounding r, const Context& c) {
  const Requantize how{
      .ratio = FixedPoint{}, .axis = -1, .multipliers = values, .shifts = values, .bias = values, .clamp = {0, 6}};
  are<Status>(requantize(q, q), requantize(q, q, c), requantize(q, q, r, c), requantize(q, q, how),
              requantize(q, q, how, c), requantize(q, q, how, r, c));
}

void choosing(Reals x, Codes q, std::span<float> scales, std::span<std::int32_t> zero_points, Calibration by,
              Rounding r, const Context& c) {
  constexpr auto u8 = DataType::QAsymmU8;
  const AlongAxis along{.axis = 0, .block_size = 32, .scales = scales, .zero_points = zero_points};
  are<std::size_t>(parameter_count(x.info().shape, along));
  are<Result<Affine>>(choose_quantization(-1, 1, u8), choose_quantization(-1, 1, u8, by));
  are<Result<Quantization>>(choose_quantization(x, u8), choose_quantization(x, u8, c),
                            choose_quantization(x, u8, by, c), choose_quantization(x, u8, along),
                            choose_quantization(x, u8, along, c), choose_quantization(x, u8, along, by, c));
  are<Result<Quantization>>(dynamic_quantize(x, q), dynamic_quantize(x, q, c), dynamic_quantize(x, q, by, r, c),
                            dynamic_quantize(x, q, along), dynamic_quantize(x, q, along, c),
                            dynamic_quantize(x, q, along, by, r, c));
}

void single_values() {
  static_assert(count_up(Is::Below, Is::AtMost, Is::Equal, Is::AtLeast, Is::Above));
  constexpr CodeRange hits = codes_where<DataType::QAsymmS8>(Is::Above, 5, {});
  static_assert(hits == CodeRange{.lowest = 6, .highest = 127} && hits.contains(6) && !hits.empty());
  static_assert(FixedPoint{} == FixedPoint{.multiplier = 1 << 30, .shift = 1});
  static_assert(rescale(7, {}) == 7 && rescale(7, {}, Rescaling::FixedPointSingle) == 7);
  are<Result<CodeRange>>(codes_where(DataType::QAsymmS8, Is::Above, 5, {}));
  are<Result<FixedPoint>>(to_fixed_point(0.5));
}

void movement(Codes q, const Dims& axes, Rounding r, const Context& c) {
  static_assert(count_up(PadMode::Constant, PadMode::Reflect, PadMode::Symmetric, PadMode::Edge, PadMode::Wrap));
  static_assert(Fill::real(2).value == 2 && Fill::stored(2).is_stored && !Fill{}.is_stored);
  static_assert(Permute{1, 0}.axes() == Dims{1, 0} && Permute::armnn({1, 0}).is_inverse());
  const Pad borders{.before = {1}, .after = {1}, .mode = PadMode::Edge, .fill = {}};
  are<Status>(pad(q, q, borders), pad(q, q, borders, c), pad(q, q, borders, r, c), permute(q, q, {1, 0}),
              permute(q, q, Permute(axes), c));
  are<Result<TensorInfo>>(output_info(q.info(), borders), output_info(q.info(), Permute{0}));
}

// The defaults.
static_assert(Standardize{}.axis == 1 && Softmax{}.axis == -1 && Softmax{}.beta == 1);
static_assert(L1Norm{}.axis == -1 && L1Norm{}.epsilon == 0 && L2Norm{}.axis == -1 && L2Norm{}.epsilon == 0);
static_assert(LayerNorm{}.axis == -1 && LayerNorm{}.epsilon == 1e-5f);
static_assert(RmsNorm{}.axis == -1 && RmsNorm{}.epsilon == 1e-5f);
static_assert(InstanceNorm{}.axis == 1 && InstanceNorm{}.epsilon == 1e-5f);
static_assert(GroupNorm{}.groups == 1 && GroupNorm{}.axis == 1 && GroupNorm{}.epsilon == 1e-5f);
static_assert(BatchNorm{}.axis == 1 && BatchNorm{}.epsilon == 1e-5f);

void normalizations(Reals x, std::span<float> a, Rounding r, const Context& c) {
  are<Status>(standardize(x, x, {.mean = a, .stddev = a}), standardize(x, x, {}, c), standardize(x, x, {}, r, c));
  are<Status>(softmax(x, x), softmax(x, x, {}, c), softmax(x, x, {}, r, c));
  are<Status>(l1_norm(x, x), l1_norm(x, x, {}, c), l1_norm(x, x, {}, r, c));
  are<Status>(l2_norm(x, x), l2_norm(x, x, {}, c), l2_norm(x, x, {.floor = {}}, r, c));
  are<Status>(rms_norm(x, x), rms_norm(x, x, {}, c), rms_norm(x, x, {.gamma = a}, r, c));
  are<Status>(layer_norm(x, x), layer_norm(x, x, {}, c), layer_norm(x, x, {.gamma = a, .beta = a}, r, c));
  are<Status>(layer_norm(x, x, {}, a, a), layer_norm(x, x, {}, a, a, c), layer_norm(x, x, {}, a, a, r, c));
  are<Status>(instance_norm(x, x), instance_norm(x, x, {}, c), instance_norm(x, x, {.gamma = a, .beta = a}, r, c));
  are<Status>(group_norm(x, x, {}), group_norm(x, x, {}, c), group_norm(x, x, {.gamma = a, .beta = a}, r, c));
  are<Status>(batch_norm(x, x, {}), batch_norm(x, x, {}, c),
              batch_norm(x, x, {.mean = a, .variance = a, .gamma = a, .beta = a}, r, c));

  static_assert(count_up(L2Norm::Floor::Norm, L2Norm::Floor::SumOfSquares));
  are<L2Norm>(L2Norm::onnx(1), L2Norm::pytorch(1, 0), L2Norm::tflite(1, 0), L2Norm::armnn(1, 0),
              L2Norm::compute_library(1, 0));
}

void local_response(Reals x, Rounding r, const Context& c) {
  using Lrn = LocalResponseNorm;
  static_assert(count_up(Lrn::Region::CrossMap, Lrn::Region::InMap1D, Lrn::Region::InMap2D));
  static_assert(count_up(Lrn::EvenWindow::LongerAfter, Lrn::EvenWindow::LongerBefore, Lrn::EvenWindow::Widened,
                         Lrn::EvenWindow::Refused));
  const Lrn norm{
      .size = 3, .alpha = 1, .beta = 1, .bias = 1, .axis = 1, .region = {}, .even_window = {}, .averages = true};
  are<Lrn>(Lrn::onnx(3, 1, 1, 1, 1), Lrn::pytorch(3, 1, 1, 1, 1), Lrn::tensorflow(1, 1, 1, 1, -1),
           Lrn::armnn(3, 1, 1, 1, 1, norm.region), Lrn::compute_library(3, 1, 1, 1, 1, norm.region));
  are<Status>(local_response_norm(x, x, norm), local_response_norm(x, x, norm, c),
              local_response_norm(x, x, norm, r, c));
}

void camera(Codes q, const Dims& channels, const Context& c) {
  static_assert(count_up(YuvFormat::NV12, YuvFormat::NV21) &&
                count_up(Interpolation::Bilinear, Interpolation::Nearest));
  static_assert(count_up(YuvMatrix::Bt601Limited, YuvMatrix::Bt601Full, YuvMatrix::Bt709Limited, YuvMatrix::Bt709Full));
  static_assert(SelectChannels{2, 1, 0}.channels() == Dims{2, 1, 0} && Letterbox{}.color[0] == 114);
  const Crop part{.x = 0, .y = 0, .width = 1, .height = 1};
  const YuvToRgb yuv{.format = {}, .matrix = {}};
  const Resize size{.width = 1, .height = 1, .interpolation = {}};
  const Letterbox box{.width = 1, .height = 1, .color = {}, .interpolation = {}};
  are<Status>(crop(q, q, part, c), select_channels(q, q, SelectChannels(channels), c), yuv_to_rgb(q, q, yuv, c),
              yuv_to_rgb(q, q, q, yuv, c), resize(q, q, size, c));
  are<Result<LetterboxGeometry>>(letterbox(q, q, box, c), letterbox_geometry(q.info(), box));
  are<Result<TensorInfo>>(output_info(q.info(), part), output_info(q.info(), SelectChannels{0}),
                          output_info(q.info(), yuv), output_info(q.info(), size), output_info(q.info(), box));

  constexpr LetterboxGeometry place{
      .width = 2, .height = 2, .left = 1, .top = 0, .source_width = 4, .source_height = 4};
  static_assert(place.source_point(LetterboxGeometry::Point{.x = 2, .y = 1}).x == 2);
  static_assert(place.source_box(LetterboxGeometry::Box{.left = 0, .top = 0, .right = 9, .bottom = 9}).right == 4);
}

}  // namespace pin
