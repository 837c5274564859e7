// Compiled twice, with different -m flags and different names for ENTRY. It uses every kernel with every type.
#include <qkern/qkern.hpp>
#include <qkern/self_check.hpp>

#include <array>

using namespace qkern;

Status ENTRY(const View<DataType::Float32>& in, const AnyView& out) {  // NOLINT(readability-identifier-naming)
  static constexpr std::array scales = {0.5f, 0.25f};
  static std::array<std::int8_t, 128> codes;
  const auto quantized = view<DataType::QSymmS8>(codes, in.info().shape, per_axis(0, scales)).with_strides({64, 1});
  const AnyConstView any = AnyView(in);
  const ConstView<DataType::Float32> read_only = in;
  const std::array statuses = {
      self_check(),
      quantize(read_only, quantized),
      dequantize(quantized, out),
      cast(any, out),
      standardize(any, out, {.axis = 0, .stddev = scales}),
      pad(any, out, {.before = {0, 1}, .after = {0, -1}, .fill = Fill::real(2)}),
      permute(any, AnyView(out.buffer(), *output_info(any.info(), Permute::armnn({1, 0}))), {1, 0}),
      layer_norm(any, out),
      l2_norm(any, out),
      batch_norm(any, out, {}),
      softmax(any, out),
      requantize(quantized, quantized, rounding::tflite_reference),
      choose_quantization(any, DataType::QAsymmU8).status(),
      letterbox(view<DataType::QAsymmS8>(codes, {4, 8, 3}), view(out.buffer(), {DataType::QAsymmS8, {9, 9, 3}}), {9, 9})
          .status(),
      local_response_norm(any, out, LocalResponseNorm::onnx(3, 1, 0.75f, 1)),
  };
  for (const Status& status : statuses) {
    if (!status.ok()) return status;
  }
  return {};
}
