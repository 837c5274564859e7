#pragma once

#include <qkern/advisor/tflite/external_files.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

class Model;

namespace detail {

struct ModelData {
  std::vector<std::byte> bytes;
  Graph graph;
  std::string origin;  // The absolute path of the file that it or its original came from, or "".
  FileContents external_files;
};

inline const ModelData& data_of(const Model& model);

}  // namespace detail

/// A TFLite model that has passed the reader's checks. It never changes, and copies are cheap. See `read_model`.
class Model {
 public:
  /// For the reader alone.
  explicit Model(std::shared_ptr<const detail::ModelData> data) : data_(std::move(data)) {}

  /// The whole .tflite file. Any external files are not part of it.
  [[nodiscard]] std::span<const std::byte> bytes() const { return data_->bytes; }

  /// What a user should know of the file, though it could be read.
  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    if (const std::size_t wrong = data_->graph.wrong_axis_fields.size(); wrong > 0) {
      all.push_back("quantized_dimension is not 0 on " + detail::counted(wrong, "one-dimensional tensor") +
                    ", which LiteRT refuses: it is read as 0, and repaired in a patched copy");
    }
    Index dynamic = 0;
    std::set<int> new_types;
    for (const detail::Subgraph& graph : data_->graph.subgraphs) {
      dynamic += std::count_if(graph.tensors.begin(), graph.tensors.end(), detail::is_dynamic);
      for (const detail::Tensor& tensor : graph.tensors) {
        if (!is_known(tensor.type)) new_types.insert(static_cast<int>(tensor.type));
      }
    }
    for (const int code : new_types) {
      all.push_back(detail::join({"the tensor type with code ", code,
                                  " is newer than this reader: activations of that type are not counted in bytes"}));
    }
    if (dynamic > 0) {
      all.push_back("the shape of " + detail::counted(dynamic, "tensor") +
                    " is dynamic: MACs and bytes are counted at the file's placeholder sizes, and may be far too low");
    }
    if (data_->graph.is_compiled()) {
      all.emplace_back("the model is already compiled, so the work in its ethos-u operators cannot be counted");
    }
    return all;
  }

 private:
  friend const detail::ModelData& detail::data_of(const Model& model);

  std::shared_ptr<const detail::ModelData> data_;
};

/// Names one of a model's operators.
struct OperatorInfo {
  int index = 0;              ///< Its place in the model, counted from 0 through all the subgraphs.
  int subgraph = 0;           ///< The subgraph that holds it.
  std::string type{};         ///< TFLite's name, such as "CONV_2D".
  std::string custom_code{};  ///< For the type "CUSTOM".
  std::string name{};         ///< Of its first output. Like `custom_code`, it may hold any bytes: see `printable`.
  bool is_start_up = false;   ///< Its subgraph runs once, before the first inference.
};

namespace detail {

inline const ModelData& data_of(const Model& model) { return *model.data_; }

/// Calls `visit(info, subgraph, op)` for each operator, in order.
template <class Visit>
void for_each_operator(const Model& model, const Visit& visit) {
  int index = 0;
  int number = 0;
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    for (const Operator& op : graph.operators) {
      const Tensor* output = graph.output(op);
      const std::string name(output != nullptr ? output->name : "");
      visit(OperatorInfo{index++, number, op.type, std::string(op.custom_code), name, graph.is_start_up}, graph, op);
    }
    ++number;
  }
}

inline std::size_t operator_count(const Model& model) {
  std::size_t count = 0;
  for (const Subgraph& graph : data_of(model).graph.subgraphs) count += graph.operators.size();
  return count;
}

/// Where `part` of a model's bytes lies in a copy of them.
inline std::span<std::byte> in_copy(std::vector<std::byte>& copy, const Model& model, Bytes part) {
  if (part.empty()) return {};
  return {copy.data() + (part.data() - model.bytes().data()), part.size()};
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
