// Quantizes each layer's weights in several ways, with qkern's kernels.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/optimization.hpp>
#include <qkern/advisor/tflite/weights.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/kernels/calibrate/calibrate.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

inline std::size_t size_of(Index count) { return static_cast<std::size_t>(count); }

/// A model's buffers may be misaligned, so the kernels get a copy.
template <DataType Type>
std::vector<StorageOf<Type>> aligned_copy(const Tensor& tensor) {
  std::vector<StorageOf<Type>> copy(size_of(tensor.dense_bytes()) / sizeof(StorageOf<Type>));
  for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = element<StorageOf<Type>>(tensor.data, i);
  return copy;
}

template <DataType Type>
Status decode_codes(const Tensor& tensor, std::vector<float>& reals) {
  if (tensor.scales.empty()) return refusal({"its ", tensor.type_name(), " weights have no scale"});
  const Index count = std::ssize(tensor.scales);
  const Index outer = count > 1 ? volume(tensor.shape, 0, tensor.quantized_axis) : 1;
  const Shape shape{outer, count, tensor.elements() / outer / count};
  std::vector<std::int32_t> zero_points(tensor.scales.size());
  for (std::size_t i = 0; i < zero_points.size(); ++i) zero_points[i] = tensor.zero_point(i);
  const auto codes = aligned_copy<Type>(tensor);
  return dequantize(view<Type>(codes, shape, per_axis(1, tensor.scales, zero_points)),
                    view<DataType::Float32>(reals, shape));
}

inline Status decode(const Tensor& tensor, std::vector<float>& reals) {
  if (!tensor.has_values()) return refusal({"its weights are sparse, or not numbers"});
  reals.resize(size_of(tensor.elements()));
  switch (tensor.type) {
    case TensorType::Float32: reals = aligned_copy<DataType::Float32>(tensor); return {};
    case TensorType::Float16: {
      const auto halves = aligned_copy<DataType::Float16>(tensor);
      return cast(view<DataType::Float16>(halves, {halves.size()}), view<DataType::Float32>(reals, {reals.size()}));
    }
    case TensorType::Int16: return decode_codes<DataType::QAsymmS16>(tensor, reals);
    case TensorType::Int8: return decode_codes<DataType::QAsymmS8>(tensor, reals);
    case TensorType::UInt8: return decode_codes<DataType::QAsymmU8>(tensor, reals);
    case TensorType::Int4: return decode_codes<DataType::QAsymmS4>(tensor, reals);
    default: return refusal({"its weights are ", tensor.type_name()});
  }
}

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
  std::vector<float> reals;
  if (const Status status = decode(tensor, reals); !status.ok()) return status;
  const Index rows = weights.has_channels_last ? tensor.elements() / tensor.depth() : tensor.shape[0];
  const ConstView<DataType::Float32> matrix = view<DataType::Float32>(reals, {rows, tensor.elements() / rows});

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

}  // namespace detail

/// The error and the packed size of each tensor of weights as int8 and int4, per tensor, channel and block.
inline std::vector<LayerFormats> collect_weight_formats(const Model& model) {
  std::vector<LayerFormats> layers;
  for (const detail::Weights& weights : detail::find_weights(model)) {
    const detail::Tensor& tensor = *weights.tensor;
    const auto formats = detail::try_formats(weights);
    layers.push_back({weights.layer, tensor.type_name(), tensor.elements(),
                      tensor.stored_bytes() + 4 * std::ssize(tensor.scales),
                      formats.ok() ? *formats : std::vector<WeightFormat>(), formats.status().message()});
  }
  return layers;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
