// How much work and memory a model needs.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/tflite/dependencies.hpp>
#include <qkern/advisor/tflite/weights.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// What one operator costs. The counts are native, and the figures are Vela's.
struct LayerPerformance : OperatorInfo {
  Index macs = 0;                    ///< Of a convolution or a matrix product, and otherwise 0.
  bool is_counted = true;            ///< False if `macs` leaves out its work: it is recurrent or custom.
  Index weight_bytes = 0;            ///< Of the constants that it reads.
  Figure cycles{};                   ///< In all.
  Figure npu_cycles{};               ///< Spent computing.
  Figure memory_cycles{};            ///< Spent on the busiest memory, at the same time.
  Figure mac_use{};                  ///< The share of the NPU's array that is busy, from 0 to 1.
  bool waits_for_weights = false;    ///< Its constant weights take most of `memory_cycles`.
  bool has_ragged_channels = false;  ///< A channel count that the model's author can choose is not a multiple of 16.
};

/// What a model costs.
struct Performance {
  Index macs = 0;                          ///< The sum of the layers'.
  Index uncounted_operators = 0;           ///< How many layers' work `macs` leaves out.
  Index weight_bytes = 0;                  ///< Of all the constants that operators read. A shared one counts once.
  Index peak_activation_bytes = 0;         ///< The most that are live at once in any subgraph, with no reuse in place.
  std::string vela_version{};              ///< "" if Vela did not run.
  NpuEstimate npu{};                       ///< It leaves out the operators on the CPU.
  Index cpu_operators = 0;                 ///< How many of those Vela reported, apart from start-up.
  std::vector<LayerPerformance> layers{};  ///< One for each operator, in order.
};

namespace detail {

inline Figure cpu_cycles() { return unavailable("Vela does not estimate work on the CPU"); }

inline void set_unavailable(LayerPerformance& layer, const std::string& reason) {
  layer.cycles = layer.npu_cycles = layer.memory_cycles = layer.mac_use = unavailable(reason);
}

inline void set_figures(LayerPerformance& layer, const CompiledOperator& op, const NpuTarget& target) {
  if (op.is_on_cpu) return set_unavailable(layer, "it runs on the CPU, which Vela does not estimate");
  if (layer.is_start_up) return set_unavailable(layer, "it runs only at start-up");
  if (!op.is_measured) return set_unavailable(layer, "Vela gives the layers of the first and the last subgraph only");
  if (op.cycles <= 0) return set_unavailable(layer, "Vela merged it into a neighbour, or removed it");
  const auto if_any = [](double value) { return value > 0 ? known(value) : unavailable("Vela counted none"); };
  layer.cycles = known(op.cycles);
  layer.npu_cycles = if_any(op.npu_cycles);
  layer.memory_cycles = if_any(op.memory_cycles);
  layer.mac_use = if_any(op.macs / (op.cycles * target.macs_per_cycle));
}

inline bool has_constant_weights(const Subgraph& graph, const Operator& op) {
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const Tensor* input = graph.input(op, i);
    if (input != nullptr && input->is_constant() && is_weights_input(op, i)) return true;
  }
  return false;
}

/// The tensors whose depth is the author's choice: a layer with weights leads to each, and none is an output.
inline std::set<const Tensor*> tensors_of_chosen_depth(const Graph& model) {
  std::set<const Tensor*> chosen;
  for (const Subgraph& graph : model.subgraphs) {
    const std::vector<bool> is_edge = edge_tensors(graph);
    for (const Operator& op : graph.operators) {
      // A depthwise layer has the depth of its input, times its multiplier.
      bool is_chosen =
          has_constant_weights(graph, op) && (op.type != "DEPTHWISE_CONV_2D" || op.options.depth_multiplier > 1);
      for (std::size_t i = 0; i < op.inputs.size(); ++i) is_chosen = is_chosen || chosen.contains(graph.input(op, i));
      for (const std::int32_t index : op.outputs) {
        if (is_chosen && !is_edge[static_cast<std::size_t>(index)]) chosen.insert(&graph.tensor(index));
      }
    }
  }
  return chosen;
}

inline bool has_ragged_channels(const Subgraph& graph, const Operator& op, const std::set<const Tensor*>& chosen) {
  const auto is_ragged = [&](const Tensor* tensor) { return chosen.contains(tensor) && tensor->depth() % 16 != 0; };
  return is_ragged(graph.input(op, op.type == "TRANSPOSE_CONV" ? 2 : 0)) || is_ragged(graph.output(op));
}

}  // namespace detail

/// Counts what the shapes imply, and adds Vela's estimates. With no compilation, those are unavailable.
inline Performance collect_performance(const Model& model, const Compilation& compilation = {}) {
  using namespace detail;
  Performance result{.vela_version = compilation.vela_version, .npu = compilation.estimate};
  const std::string failure = why_no_operators(model, compilation);
  const std::set<const Tensor*> chosen = tensors_of_chosen_depth(data_of(model).graph);
  ConstantBytes all_constants;
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph& graph, const Operator& op) {
    ConstantBytes constants;
    constants.add(graph, op);
    all_constants.add(graph, op);
    LayerPerformance layer{info, count_macs(graph, op), !hides_macs(op), constants.total()};
    layer.has_ragged_channels = has_ragged_channels(graph, op, chosen);
    result.macs = saturating_sum(result.macs, layer.macs);
    result.uncounted_operators += layer.is_counted ? 0 : 1;
    if (!failure.empty() || op.is_compiled()) {
      set_unavailable(layer, op.is_compiled() ? "it is already compiled" : failure);
    } else {
      const CompiledOperator& compiled = compilation.operators[result.layers.size()];
      set_figures(layer, compiled, compilation.target);
      layer.waits_for_weights = has_constant_weights(graph, op) && 2 * compiled.weight_cycles > compiled.memory_cycles;
      result.cpu_operators += compiled.is_on_cpu && !info.is_start_up ? 1 : 0;
    }
    result.layers.push_back(layer);
  });
  result.weight_bytes = all_constants.total();
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    result.peak_activation_bytes = std::max(result.peak_activation_bytes, peak_activation_bytes(graph));
  }
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor
