// Decodes a model's constants to floats, with qkern's kernels.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline std::size_t size_of(Index count) { return static_cast<std::size_t>(count); }

/// A model's buffers may be misaligned, so the kernels get a copy.
template <DataType Type>
std::vector<StorageOf<Type>> aligned_copy(const Tensor& tensor) {
  std::vector<StorageOf<Type>> copy(size_of(tensor.dense_bytes()) / sizeof(StorageOf<Type>));
  for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = element<StorageOf<Type>>(tensor.data, i);
  return copy;
}

/// With the tensor's own parameters. One that has none yields its codes.
template <DataType Type>
Status decode_codes(const Tensor& tensor, std::vector<float>& reals) {
  const bool has_scales = !tensor.scales.empty() && tensor.details.kind == DetailsKind::None;
  const std::vector<float> scales = has_scales ? tensor.scales : std::vector{1.0F};
  const Index count = std::ssize(scales);
  const Index outer = count > 1 ? volume(tensor.shape, 0, tensor.quantized_axis) : 1;
  const Shape shape{outer, count, tensor.elements() / outer / count};
  std::vector<std::int32_t> zero_points(scales.size());
  for (std::size_t i = 0; has_scales && i < zero_points.size(); ++i) zero_points[i] = tensor.zero_point(i);
  const auto codes = aligned_copy<Type>(tensor);
  return dequantize(view<Type>(codes, shape, per_axis(1, scales, zero_points)), view<DataType::Float32>(reals, shape));
}

template <DataType Type>
Status widen(const Tensor& tensor, std::vector<float>& reals) {
  const auto halves = aligned_copy<Type>(tensor);
  return cast(view<Type>(halves, {halves.size()}), view<DataType::Float32>(reals, {reals.size()}));
}

/// It leaves out the tensor's quantization details.
inline Status decode_elements(const Tensor& tensor, std::vector<float>& reals) {
  if (!tensor.has_values()) return refusal({"its weights are compressed, or not numbers of a known type"});
  reals.resize(size_of(tensor.elements()));
  switch (tensor.type) {
    case TensorType::Float32: reals = aligned_copy<DataType::Float32>(tensor); return {};
    case TensorType::Float16: return widen<DataType::Float16>(tensor, reals);
    case TensorType::BFloat16: return widen<DataType::BFloat16>(tensor, reals);
    case TensorType::Int16: return decode_codes<DataType::QAsymmS16>(tensor, reals);
    case TensorType::Int8: return decode_codes<DataType::QAsymmS8>(tensor, reals);
    case TensorType::UInt8: return decode_codes<DataType::QAsymmU8>(tensor, reals);
    case TensorType::Int4: return decode_codes<DataType::QAsymmS4>(tensor, reals);
    default: return refusal({"its weights are ", tensor.type_name()});
  }
}

/// The scales or the zero points of `count` blocks. If there is no such tensor, they are 0.
inline Result<std::vector<float>> block_parameters(const Subgraph& graph, std::int32_t index, Index count) {
  std::vector<float> values(size_of(count));
  if (index == absent_input) return values;
  const Tensor& tensor = graph.tensor(index);
  if (tensor.has_values() && tensor.elements() == count && tensor.is_any_of({TensorType::Int32, TensorType::Int64})) {
    for (Index i = 0; i < count; ++i) values[size_of(i)] = static_cast<float>(tensor.integer(i));
  } else if (tensor.elements() != count || !decode_elements(tensor, values).ok()) {
    return refusal({"its ", count, " blocks have parameters of ", tensor.type_name(), " ", tensor.shape,
                    ", which cannot be read"});
  }
  return values;
}

/// Turns codes into real values. The blocks are numbered in row-major order, and the last on an axis may be short.
inline Status scale_blocks(const Subgraph& graph, const Tensor& tensor, std::span<float> codes) {
  const Extents& block = tensor.details.block;
  Extents grid = tensor.shape;
  for (std::size_t axis = 0; axis < grid.size(); ++axis) grid[axis] = (grid[axis] + block[axis] - 1) / block[axis];
  const auto scales = block_parameters(graph, tensor.details.scales, volume(grid));
  const auto zero_points = block_parameters(graph, tensor.details.zero_points, volume(grid));
  if (!scales.ok() || !zero_points.ok()) return scales.ok() ? zero_points.status() : scales.status();

  for (Index i = 0; i < std::ssize(codes); ++i) {
    Index number = 0;
    Index rest = i;
    Index step = 1;
    for (std::size_t axis = grid.size(); axis-- > 0;) {
      number += rest % tensor.shape[axis] / block[axis] * step;
      rest /= tensor.shape[axis];
      step *= grid[axis];
    }
    codes[size_of(i)] = (codes[size_of(i)] - (*zero_points)[size_of(number)]) * (*scales)[size_of(number)];
  }
  return {};
}

/// Requires a constant that is not empty.
inline Result<std::vector<float>> real_values(const Subgraph& graph, const Tensor& tensor) {
  const bool is_blockwise = tensor.details.kind == DetailsKind::Blockwise;
  if (!is_blockwise && tensor.details.kind != DetailsKind::None) {
    return refusal({"its weights are not quantized per tensor, channel or block"});
  }
  std::vector<float> reals;
  if (const Status status = decode_elements(tensor, reals); !status.ok()) return status;
  if (is_blockwise ? tensor.details.scales == absent_input : !tensor.is_float() && tensor.scales.empty()) {
    return refusal({"its ", tensor.type_name(), " weights have no scale"});
  }
  if (const Status status = is_blockwise ? scale_blocks(graph, tensor, reals) : Status(); !status.ok()) return status;
  return reals;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
