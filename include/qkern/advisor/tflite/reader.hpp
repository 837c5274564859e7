// Turns a .tflite file into a Graph. FlatBuffers verifies only the structure, so indices and sizes are checked here.
// Parts that the advisor has no use for are verified too, since a cut may fall in them. Numbers are field ids.
#pragma once

#include <qkern/advisor/tflite/buffers.hpp>
#include <qkern/advisor/tflite/dependencies.hpp>
#include <qkern/advisor/tflite/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

class Reader {
 public:
  /// Requires at least 8 bytes, aligned to 4.
  explicit Reader(Bytes bytes) : file_(bytes) {}

  Result<Graph> read(ExternalFiles& files) && {
    const Table model(file_, file_.start());
    const auto version = model.scalar<std::uint32_t>(0);
    if (file_.ok() && version != 3) return refusal({"the model has schema version ", version, ", but only 3 is read"});
    model.string(3, "the description");
    model.vector_bytes(5, 4, "the list of metadata buffers");
    model.for_each(1, "operator code", [&](const Table& table) { read_code(table); });
    buffers_.read(model, files);
    model.for_each(2, "subgraph", [&](const Table& table) { read_subgraph(table); });
    file_.require(!graph_.subgraphs.empty(), {"it is empty"});
    model.for_each(6, "metadata", [&](const Table& table) {
      table.string(0, "its name");
      buffers_.own(table.scalar<std::uint32_t>(1));
    });
    model.for_each(7, "signature", [&](const Table& table) {
      table.string(2, "its key");
      for (const int field : {0, 1}) {
        table.for_each(field, "signature tensor", [](const Table& entry) { entry.string(0, "its name"); });
      }
    });
    if (!file_.ok()) return refusal({file_.fault()});
    graph_.subgraph_count_field = {model.vector_bytes(2, 4, "it").data() - 4, 4};  // A vector's length precedes it.
    mark_start_up_subgraphs(graph_);
    return std::move(graph_);
  }

 private:
  // With the bound on the number of tables, these keep any sum of sizes within 63 bits.
  static constexpr std::size_t most_axes = 16;
  static constexpr Index most_elements = Index{1} << 36U;

  void read_code(const Table& table) {
    // Old files have only the first field, and newer ones cap it at 127.
    const auto code = std::max<std::int32_t>(table.scalar<std::int8_t>(0), table.scalar<std::int32_t>(3));
    if (!file_.require(code >= 0, {"its code is ", code})) return;
    Operator& op = codes_.emplace_back();
    op.type = operator_name(code);
    op.custom_code = table.string(1, "its custom code");
  }

  void read_subgraph(const Table& table) {
    const std::string place = join({"subgraph ", graph_.subgraphs.size()});
    Subgraph& graph = graph_.subgraphs.emplace_back();
    table.for_each(0, place + ", tensor", [&](const Table& entry) { graph.tensors.push_back(read_tensor(entry)); });
    file_.now_reading({place});
    for (const Tensor& tensor : graph.tensors) check_details(tensor.details, graph);
    table.string(4, "its name");
    graph.inputs = read_indices(table, 1, "its input list", graph, 0);
    graph.outputs = read_indices(table, 2, "its output list", graph, 0);
    table.for_each(3, place + ", operator", [&](const Table& entry) { read_operator(entry, graph); });
  }

  Tensor read_tensor(const Table& table) {
    Tensor tensor;
    const auto type = table.scalar<std::int8_t>(1);
    tensor.name = table.string(3, "its name");
    tensor.shape = table.values<std::int32_t, Index>(0, "its shape");
    tensor.signature = table.values<std::int32_t, Index>(7, "its shape signature");
    tensor.data = buffers_.own(table.scalar<std::uint32_t>(2));
    tensor.is_variable = table.scalar<std::uint8_t>(5) != 0;
    tensor.is_compressed = table.table(6).exists();
    if (const auto id = table.scalar<std::uint32_t>(10); id != 0) {
      const ExternalBuffer buffer = buffers_.external(id);
      tensor.data = buffer.bytes;
      tensor.is_compressed = tensor.is_compressed || buffer.is_packed;
      tensor.is_external = graph_.has_external_tensors = true;
    }
    if (!file_.require(type >= 0, {"its type has the code ", type}) || !check_shape(tensor)) return {};
    tensor.type = static_cast<TensorType>(type);
    file_.require(!tensor.has_values() || std::ssize(tensor.data) >= tensor.dense_bytes(),
                  {tensor.type_name(), " ", tensor.shape, " needs ", tensor.dense_bytes(),
                   " bytes, but its buffer has ", tensor.data.size()});
    read_quantization(table.table(4), tensor);
    return tensor;
  }

  bool check_shape(const Tensor& tensor) {
    const std::size_t rank = std::max(tensor.shape.size(), tensor.signature.size());
    if (!file_.require_within_limit(rank <= most_axes, {"it has ", rank, " axes, and the limit is ", most_axes})) {
      return false;
    }
    Index room = most_elements;
    for (const Index extent : tensor.shape) {
      file_.require(extent >= 0, {"its shape ", tensor.shape, " has a negative extent"});
      room /= std::max<Index>(extent, 1);
    }
    return file_.require_within_limit(room > 0, {"its shape ", tensor.shape, " is over the limit of 2^36 elements"});
  }

  void read_quantization(const Table& table, Tensor& tensor) {
    table.vector_bytes(0, 4, "its minimum");
    table.vector_bytes(1, 4, "its maximum");
    tensor.scales = table.values<float>(2, "its scale list");
    tensor.zero_points = table.values<std::int64_t>(3, "its zero point list");
    tensor.details = read_details(DetailsKind{table.scalar<std::uint8_t>(4)}, table.table(5), tensor.shape);
    const Index count = std::ssize(tensor.scales);
    Index axis = table.scalar<std::int32_t>(6);
    if (count > 0 && tensor.rank() == 1 && axis != 0) {
      graph_.wrong_axis_fields.push_back(table.scalar_bytes(6, 4));
      axis = 0;
    }
    tensor.quantized_axis = static_cast<std::size_t>(axis);
    if (count <= 1) return;
    file_.require(axis >= 0 && axis < tensor.rank() && tensor.shape[tensor.quantized_axis] == count,
                  {"it has ", count, " scales along axis ", axis, ", but its shape is ", tensor.shape});
    file_.require(tensor.zero_points.size() <= 1 || std::ssize(tensor.zero_points) == count,
                  {"it has ", count, " scales, but ", tensor.zero_points.size(), " zero points"});
  }

  QuantizationDetails read_details(DetailsKind kind, const Table& table, const Extents& shape) {
    if (!table.exists()) return {};
    QuantizationDetails details;
    details.kind = kind;
    if (kind != DetailsKind::Blockwise && kind != DetailsKind::MultiAxis) return details;
    details.scales = table.scalar<std::int32_t>(0);
    details.zero_points = table.scalar<std::int32_t>(1);
    const Extents list = table.values<std::int32_t, Index>(3, "the list in its quantization details");
    if (kind == DetailsKind::MultiAxis) return details;

    details.block = list;
    if (list.empty() && !shape.empty()) {  // The older form has one size, along the last axis.
      details.block.assign(shape.size(), 1);
      details.block.back() = table.scalar<std::int32_t>(2);
    }
    if (!file_.require(details.block.size() == shape.size(),
                       {"its blocks have ", details.block.size(), " axes, but its shape is ", shape})) {
      return {};
    }
    for (const Index extent : details.block) file_.require(extent > 0, {"its blocks have the shape ", details.block});
    return details;
  }

  void check_details(const QuantizationDetails& details, const Subgraph& graph) {
    for (const std::int32_t index : {details.scales, details.zero_points}) {
      file_.require(index >= absent_input && index < std::ssize(graph.tensors),
                    {"some quantization details have tensor ", index, ", but there are ", graph.tensors.size()});
    }
  }

  std::vector<std::int32_t> read_indices(const Table& table, int field, std::string_view what, const Subgraph& graph,
                                         std::int32_t least) {
    std::vector<std::int32_t> indices = table.values<std::int32_t>(field, what);
    for (const std::int32_t index : indices) {
      if (!file_.require(index >= least && index < std::ssize(graph.tensors),
                         {what, " has tensor ", index, ", but there are ", graph.tensors.size()})) {
        return {};
      }
      if (index == absent_input) continue;
      const Tensor& tensor = graph.tensor(index);  // Each use of it is checked and reported by itself.
      file_.spend(cost_of_use + tensor.name.size() + tensor.scales.size() + tensor.zero_points.size());
    }
    return indices;
  }

  void read_operator(const Table& table, Subgraph& graph) {
    const auto code = table.scalar<std::uint32_t>(0);
    if (!file_.require(code < codes_.size(),
                       {"it refers to operator code ", code, ", but there are ", codes_.size()})) {
      return;
    }
    Operator& op = graph.operators.emplace_back(codes_[code]);
    file_.spend(op.custom_code.size());
    op.inputs = read_indices(table, 1, "its input list", graph, absent_input);
    op.outputs = read_indices(table, 2, "its output list", graph, 0);
    op.options = read_options(OptionsKind{table.scalar<std::uint8_t>(3)}, table.table(4));
    payload(file_, table, 5, 9, "its custom options");
    op.intermediates = read_indices(table, 8, "its list of intermediates", graph, absent_input);
  }

  static constexpr std::size_t cost_of_use = 128;  // About the length of a sentence on it.

  FlatFile file_;
  std::vector<Operator> codes_;  // With no operands yet.
  Buffers buffers_{file_};
  Graph graph_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
