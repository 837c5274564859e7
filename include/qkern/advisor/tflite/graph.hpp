// A model as the reader leaves it: every index is in range, and every constant has the bytes that its shape needs.
#pragma once

#include <qkern/advisor/tflite/schema.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

using Bytes = std::span<const std::byte>;

/// Element `index` of a little-endian array, at any alignment.
template <class T>
T element(Bytes bytes, std::size_t index = 0) {
  std::uint64_t bits = 0;
  for (std::size_t i = sizeof(T); i-- > 0;) bits = bits << 8U | std::to_integer<unsigned>(bytes[index * sizeof(T) + i]);
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

/// The product of the extents from `first` up to `end`.
inline Index volume(const Extents& shape, std::size_t first = 0, std::size_t end = SIZE_MAX) {
  Index count = 1;
  for (std::size_t axis = first; axis < end && axis < shape.size(); ++axis) count *= shape[axis];
  return count;
}

/// The forms of the schema's union `QuantizationDetails`. A tensor may have any other code.
enum class DetailsKind : std::uint8_t { None = 0, Custom = 1, Blockwise = 2, MultiAxis = 3 };

/// Stands for a tensor's index where there is no tensor.
inline constexpr std::int32_t absent_input = -1;

/// Quantization whose parameters are not the tensor's own lists.
struct QuantizationDetails {
  DetailsKind kind = DetailsKind::None;
  std::int32_t scales = absent_input;  // Each is a tensor of the same subgraph.
  std::int32_t zero_points = absent_input;
  Extents block;  // If it is blockwise, a positive extent for each axis.
};

struct Tensor {
  std::string_view name;
  TensorType type{};
  Extents shape;
  Extents signature;  // The shape with -1 where it is dynamic, or empty.
  Bytes data;         // A constant's.
  std::vector<float> scales;
  std::vector<Index> zero_points;
  std::size_t quantized_axis = 0;  // In range if there are several scales.
  QuantizationDetails details;
  bool is_variable = false;
  bool is_compressed = false;  // It is sparse, or packed for some accelerator, so `data` may have any size.
  bool is_external = false;    // Then `data` is in another file.

  [[nodiscard]] bool is_constant() const { return !data.empty() && !is_variable; }
  /// Whether `data` holds each element.
  [[nodiscard]] bool has_values() const { return is_constant() && !is_compressed && facts(type).bits > 0; }
  [[nodiscard]] bool is_any_of(std::initializer_list<TensorType> types) const {
    return std::find(types.begin(), types.end(), type) != types.end();
  }
  [[nodiscard]] const char* type_name() const { return facts(type).name; }
  [[nodiscard]] bool is_float() const { return std::string_view(type_name()).find("FLOAT") != std::string_view::npos; }
  [[nodiscard]] Index rank() const { return std::ssize(shape); }
  [[nodiscard]] Index elements() const { return volume(shape); }
  [[nodiscard]] Index dense_bytes() const { return (elements() * facts(type).bits + 7) / 8; }
  [[nodiscard]] Index stored_bytes() const { return has_values() ? dense_bytes() : std::ssize(data); }

  /// The zero point that goes with scale `index`. One that no type could hold is brought within 2^20.
  [[nodiscard]] std::int32_t zero_point(std::size_t index) const {
    const Index stored = zero_points.empty() ? 0 : zero_points[index < zero_points.size() ? index : 0];
    return static_cast<std::int32_t>(std::clamp<Index>(stored, -(1 << 20), 1 << 20));
  }

  /// The extents of NHWC, counted from the last axis. Those that the shape lacks are 1.
  [[nodiscard]] Index from_end(std::size_t place) const {
    return place < shape.size() ? shape[shape.size() - 1 - place] : 1;
  }
  [[nodiscard]] Index depth() const { return from_end(0); }
  [[nodiscard]] Index width() const { return from_end(1); }
  [[nodiscard]] Index height() const { return from_end(2); }
  [[nodiscard]] Index batch() const { return from_end(3); }

  /// Requires `has_values()` and a type of INT8, UINT8, INT32, UINT32 or INT64.
  [[nodiscard]] Index integer(Index index) const {
    const auto at = static_cast<std::size_t>(index);
    if (type == TensorType::Int8) return element<std::int8_t>(data, at);
    if (type == TensorType::UInt8) return element<std::uint8_t>(data, at);
    return type == TensorType::Int64 ? element<std::int64_t>(data, at) : element<std::int32_t>(data, at);
  }
};

/// A dynamic first axis does not count: it is taken as 1.
inline bool is_dynamic(const Tensor& tensor) {
  return tensor.signature.size() > 1 && *std::min_element(tensor.signature.begin() + 1, tensor.signature.end()) < 0;
}

/// A height and a width.
struct Size2 {
  Index h = 1;
  Index w = 1;
};

/// What the advisor needs of all the kinds of option table.
struct Options {
  bool is_present = false;
  bool pads_same = false;
  Size2 stride;
  Size2 dilation;
  Size2 filter;        // Of a pool.
  int activation = 0;  // The code of the fused one.
  Index depth_multiplier = 1;
  Index axis = 0;
  Index splits = 0;
  float beta = 0;
  bool keeps_rank = false;
  bool aligns_corners = false;
  bool has_half_pixel_centers = false;
  bool transposes_left = false;
  bool transposes_right = false;
  bool adds_or_skips_axes = false;  // Of a strided slice: it has a new axis or an ellipsis.
  Index batch_axes = 0;             // Of a gather.
  Extents called;                   // The subgraphs that it runs. They may be out of range.
};

struct Operator {
  std::string type;
  std::string_view custom_code;
  std::vector<std::int32_t> inputs;  // Each is a tensor's index or `absent_input`.
  std::vector<std::int32_t> outputs;
  std::vector<std::int32_t> intermediates;  // As the inputs are.
  Options options;

  /// Whether Vela has already made this operator, out of those that it put on the NPU.
  [[nodiscard]] bool is_compiled() const { return type == "CUSTOM" && custom_code == "ethos-u"; }
};

struct Subgraph {
  std::vector<Tensor> tensors;
  std::vector<std::int32_t> inputs;
  std::vector<std::int32_t> outputs;
  std::vector<Operator> operators;
  bool is_start_up = false;  // It runs once, before the first inference.

  [[nodiscard]] const Tensor& tensor(std::int32_t index) const { return tensors[static_cast<std::size_t>(index)]; }
  /// Null if the operator has no such input.
  [[nodiscard]] const Tensor* input(const Operator& op, std::size_t position) const {
    return position < op.inputs.size() && op.inputs[position] != absent_input ? &tensor(op.inputs[position]) : nullptr;
  }
  /// The first output, or null.
  [[nodiscard]] const Tensor* output(const Operator& op) const {
    return op.outputs.empty() ? nullptr : &tensor(op.outputs[0]);
  }
};

/// Its views point into the bytes of the model's files. The data of two tensors are either the same bytes, or apart.
struct Graph {
  std::vector<Subgraph> subgraphs;
  std::vector<Bytes> wrong_axis_fields;  // Each `quantized_dimension` of a 1-D tensor that should be 0.
  Bytes subgraph_count_field;
  bool has_external_tensors = false;

  [[nodiscard]] bool is_compiled() const {
    for (const Subgraph& graph : subgraphs) {
      for (const Operator& op : graph.operators) {
        if (op.is_compiled()) return true;
      }
    }
    return false;
  }
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
