// Uses every kernel with every type, and all else that needs no heap. Both tensors are [2, 64].
#include <qkern/access.hpp>
#include <qkern/qkern.hpp>
#include <qkern/self_check.hpp>

#include "calls.hpp"

#include <array>

namespace BUILD {

using namespace qkern;

static constexpr std::array scales = {0.5f, 0.25f};
static std::array<std::int8_t, 128> codes;

static Status conversions(const Reals& in, const AnyView& out) {
  const auto quantized = view<DataType::QSymmS8>(codes, in.info().shape, per_axis(0, scales)).with_strides({64, 1});
  const AnyView unscaled = view(codes, {DataType::QSymmS8, in.info().shape});
  const AnyConstView any = AnyView(in);
  const ConstView<DataType::Float32> read_only = in;
  std::array<float, 4> chosen{};
  return first_refusal({
      quantize(read_only, quantized),
      dequantize(quantized, out),
      cast(any, out),
      requantize(quantized, quantized),
      requantize(quantized, quantized, rounding::tflite_reference),
      choose_quantization(-1, 1, DataType::QAsymmU8).status(),
      choose_quantization(any, DataType::QAsymmU8).status(),
      dynamic_quantize(any, unscaled, {.axis = 1, .block_size = 32, .scales = chosen}, calibration::onnx.symmetric())
          .status(),
      codes_where(DataType::QAsymmS8, Is::Above, 1, {0.5f, 0}).status(),
      to_fixed_point(0.3).status(),
  });
}

static Status packings(const AnyConstView& in, const AnyView& out) {
  std::array<float, 8> block_scales{};
  std::array<float, 1> extra{};
  const auto round_trip = [&](const PackedWeights& packed, const auto& format) {
    return first_refusal(
        {packed_info(in.info().shape, format).status(), pack(in, packed, format), unpack(packed, out, format)});
  };
  return first_refusal({
      round_trip({codes, block_scales, {}, extra}, NvFp4{}),
      round_trip({codes, block_scales, extra}, MatMulNBits{}),
  });
}

static Status movements(const AnyConstView& in, const AnyView& out) {
  return first_refusal({
      pad(in, out, {.before = {0, 1}, .after = {0, -1}, .fill = Fill::real(2)}),
      permute(in, AnyView(out.buffer(), *output_info(in.info(), Permute::armnn({1, 0}))), {1, 0}),
  });
}

static Status normalizations(const AnyConstView& in, const AnyView& out) {
  const TensorInfo with_channels{DataType::Float32, {1, 2, 64}};
  return first_refusal({
      standardize(in, out, {.axis = 0, .stddev = scales}),
      layer_norm(in, out),
      rms_norm(in, out),
      instance_norm(view(in.buffer(), with_channels), view(out.buffer(), with_channels)),
      group_norm(in, out, {.groups = 2}),
      batch_norm(in, out, {}),
      l1_norm(in, out),
      l2_norm(in, out, L2Norm::pytorch()),
      softmax(in, out),
      local_response_norm(in, out, LocalResponseNorm::onnx(3, 1, 0.75f, 1)),
  });
}

static Status images(const AnyView& out) {
  const auto image = view(codes, {DataType::QAsymmU8, {4, 8, 3}});
  const auto result = [&](const Shape& shape) { return view(out.buffer(), {DataType::QAsymmU8, shape}); };
  return first_refusal({
      yuv_to_rgb(view(codes, {DataType::QAsymmU8, {6, 8}}), result({4, 8, 3}), {}),
      crop(image, result({2, 2, 3}), {.width = 2, .height = 2}),
      select_channels(image, result({4, 8, 3}), {2, 1, 0}),
      resize(image, result({9, 9, 3}), {9, 9}),
      letterbox(image, result({9, 9, 3}), {9, 9}).status(),
      yuv_to_rgb(YuvFrame::of_buffer(YuvFormat::YUYV, codes, 3, 3), result({3, 3, 3}), {}),
      center_crop(image, result({2, 2, 3}), {2, 2}),
      pad_to_multiple(image, result({6, 9, 3}), {3, 3}),
      orient(image, result({8, 4, 3}), Orient::exif(6)),
      warp(image, result({9, 9, 3}), {9, 9, Orient{1}.source_map(8, 4).inverse()}),
      extract_regions(image, std::array{ImageBox{1, 1, 9, 3}}, result({1, 3, 3, 3}), {1, 3, 3}),
      reshape(image, result({96}), {{-1}}),
  });
}

static Status cursors(const AnyConstView& in, const AnyView& out) {
  Result<Decoder> decoder = make_decoder(in);
  Result<Encoder> encoder = make_encoder(out);
  if (!decoder.ok() || !encoder.ok()) return first_refusal({decoder.status(), encoder.status()});
  encoder->set(decoder->get());
  std::array<float, 64> values{};
  return first_refusal({decoder->read(values), encoder->write(values)});
}

Status run_kernels(const Reals& in, const AnyView& out) {
  const AnyConstView any = AnyView(in);
  return first_refusal({self_check(), conversions(in, out), packings(any, out), movements(any, out),
                        normalizations(any, out), images(out), cursors(any, out)});
}

}  // namespace BUILD
