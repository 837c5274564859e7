// Finds the tensors that hold a model's weights.
#pragma once

#include <qkern/advisor/model.hpp>
#include <qkern/advisor/tflite/counts.hpp>

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

struct Weights {
  OperatorInfo layer;  // The first that reads them.
  const Subgraph* graph;
  const Tensor* tensor;
  bool has_channels_last;      // Otherwise the output channels are the first axis.
  bool is_also_other = false;  // Its buffer also serves as something that is not these weights.
};

inline bool is_weights_input(const Operator& op, std::size_t position) {
  const bool has_one = op.type.find("CONV") != std::string::npos && !op.type.starts_with("STABLEHLO");
  if (has_one || op.type == "FULLY_CONNECTED" || op.type == "BATCH_MATMUL") return position == 1;
  return is_recurrent(op) && position > 0;
}

inline bool has_channels_last(const Operator& op) {
  return op.type == "DEPTHWISE_CONV_2D" || op.type == "CONV_3D" ||
         (op.type == "BATCH_MATMUL" && !op.options.transposes_right);
}

/// The constant matrices and filters of convolutions, matrix products and recurrent layers, once for each buffer.
/// Those that reach their layer through a DEQUANTIZE count too.
inline std::vector<Weights> find_weights(const Model& model) {
  std::vector<Weights> all;
  std::map<const Tensor*, const Tensor*> stored_as;
  std::set<const std::byte*> found;
  std::set<const std::byte*> others;
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph& graph, const Operator& op) {
    if (op.type == "DEQUANTIZE" && graph.input(op, 0) != nullptr) {
      stored_as[graph.output(op)] = graph.input(op, 0);
      return;
    }
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      const Tensor* tensor = graph.input(op, i);
      if (tensor == nullptr) continue;
      if (const auto stored = stored_as.find(tensor); stored != stored_as.end()) tensor = stored->second;
      if (!tensor->is_constant()) continue;
      if (!is_weights_input(op, i) || tensor->rank() < 2 || tensor->elements() == 0) {
        others.insert(tensor->data.data());
      } else if (found.insert(tensor->data.data()).second) {
        all.push_back({info, &graph, tensor, has_channels_last(op)});
      }
    }
  });
  for (Weights& weights : all) weights.is_also_other = others.contains(weights.tensor->data.data());
  return all;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
