// Quantizes each layer's weights in several ways, with qkern's kernels.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/optimization.hpp>
#include <qkern/advisor/tflite/real_values.hpp>
#include <qkern/advisor/tflite/weights.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/kernels/calibrate/calibrate.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

/// `channel_axis` is that of the output channels, in a matrix of weights.
template <DataType Type>
Result<WeightFormat> try_format(const ConstView<DataType::Float32>& matrix, int channel_axis, Granularity granularity) {
  constexpr Calibration rule = calibration::tflite.symmetric().narrow();
  const Shape& shape = matrix.info().shape;
  AlongAxis along{.axis = channel_axis};
  if (granularity == Granularity::Block) along = {.axis = 1 - channel_axis, .block_size = weight_block_size};
  std::vector<float> scales(
      granularity == Granularity::Tensor ? 1 : static_cast<std::size_t>(parameter_count(shape, along)));
  along.scales = scales;
  const Result<Quantization> chosen = granularity == Granularity::Tensor
                                          ? choose_quantization(matrix, Type, rule)
                                          : choose_quantization(matrix, Type, along, rule);
  if (!chosen.ok()) return chosen.status();

  std::vector<StorageOf<Type>> codes(storage_bytes({Type, shape}));
  std::vector<float> decoded(matrix.buffer().size());
  const View<Type> quantized = view<Type>(codes, shape, *chosen);
  if (const Status status = quantize(matrix, quantized, rounding::tflite_reference); !status.ok()) return status;
  if (const Status status = dequantize(quantized, view<DataType::Float32>(decoded, shape)); !status.ok()) return status;
  DistortionSum sum;
  for (std::size_t i = 0; i < decoded.size(); ++i) sum.add(matrix.buffer()[i], decoded[i]);
  return WeightFormat{Type == DataType::QAsymmS8 ? 8 : 4, granularity, std::ssize(codes) + 4 * std::ssize(scales),
                      sum.error()};
}

inline Result<std::vector<WeightFormat>> try_formats(const Weights& weights) {
  const Tensor& tensor = *weights.tensor;
  const Result<std::vector<float>> reals = real_values(*weights.graph, tensor);
  if (!reals.ok()) return reals.status();
  const Index rows = weights.has_channels_last ? tensor.elements() / tensor.depth() : tensor.shape[0];
  const ConstView<DataType::Float32> matrix = view<DataType::Float32>(*reals, {rows, tensor.elements() / rows});

  std::vector<WeightFormat> formats;
  for (const auto attempt : {try_format<DataType::QAsymmS8>, try_format<DataType::QAsymmS4>}) {
    for (const Granularity granularity : {Granularity::Tensor, Granularity::Channel, Granularity::Block}) {
      const Result<WeightFormat> format = attempt(matrix, weights.has_channels_last ? 1 : 0, granularity);
      if (!format.ok()) return format.status();
      formats.push_back(*format);
    }
  }
  return formats;
}

/// The codes and their scales.
inline Index stored_bytes(const Weights& weights) {
  const Tensor& tensor = *weights.tensor;
  Index bytes = tensor.stored_bytes() + 4 * std::ssize(tensor.scales);
  for (const std::int32_t index : {tensor.details.scales, tensor.details.zero_points}) {
    if (index != absent_input) bytes += weights.graph->tensor(index).stored_bytes();
  }
  return bytes;
}

}  // namespace detail

/// The error and the packed size of each tensor of weights as int8 and int4, per tensor, channel and block.
inline std::vector<LayerFormats> collect_weight_formats(const Model& model) {
  std::vector<LayerFormats> layers;
  for (const detail::Weights& weights : detail::find_weights(model)) {
    const detail::Tensor& tensor = *weights.tensor;
    const auto formats = detail::try_formats(weights);
    layers.push_back({weights.layer, tensor.type_name(), tensor.elements(), stored_bytes(weights),
                      formats.ok() ? *formats : std::vector<WeightFormat>(), formats.status().message()});
  }
  return layers;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
