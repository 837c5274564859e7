// Turns what the rules and Vela find into each operator's placement.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/ethos_u/check.hpp>
#include <qkern/advisor/placement.hpp>
#include <qkern/advisor/tflite/counts.hpp>
#include <qkern/advisor/tflite/dependencies.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline bool has_floats(const Subgraph& graph, const Operator& op) {
  const auto is_float = [&](std::int32_t index) { return index != absent_input && graph.tensor(index).is_float(); };
  return std::any_of(op.inputs.begin(), op.inputs.end(), is_float) ||
         std::any_of(op.outputs.begin(), op.outputs.end(), is_float);
}

/// Of an operator that fails a constraint.
inline Obstacle obstacle_of(const Subgraph& graph, const Operator& op, const Findings& found,
                            const std::vector<bool>& is_edge) {
  using enum Obstacle;
  if (found.is_for_another_npu) return OtherTarget;
  if (op.type == "CALL_ONCE" || op.type == "VAR_HANDLE" || rules::accesses_variable(op)) return State;
  const Tensor* in = graph.input(op, 0);
  if ((op.type == "QUANTIZE" || op.type == "DEQUANTIZE") && in != nullptr && !op.outputs.empty() &&
      has_floats(graph, op)) {
    if (in->is_constant()) return Floats;  // It widens the weights of a float operator.
    return is_edge[static_cast<std::size_t>(op.type == "QUANTIZE" ? op.inputs[0] : op.outputs[0])] ? FloatEdge
                                                                                                   : Conversion;
  }
  if (found.is_unsupported) return Unsupported;
  return has_floats(graph, op) ? Floats : found.stops_vela ? Refusal : Constraint;
}

/// Vela has the last word on where an operator runs, and the rules have the fuller reasons.
inline Findings reconcile(Findings by_rules, const CompiledOperator& compiled) {
  if (!compiled.is_on_cpu) return {};
  if (!by_rules.failures.empty()) return by_rules;
  return {.failures = {compiled.reason.empty() ? "Vela left it on the CPU" : "Vela: " + compiled.reason}};
}

/// What is found of each of a model's operators. `compiled` has one entry for each, or is empty.
inline std::vector<Findings> find_all(const Model& model, const NpuTarget& target,
                                      std::span<const CompiledOperator> compiled) {
  Index file_bytes = std::ssize(model.bytes());
  for (const auto& file : data_of(model).external_files) file_bytes += std::ssize(file.second);
  ConstantScans scans(file_bytes);
  std::vector<Findings> all;
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    std::vector<Findings> found = rules::check(graph, target, scans);
    const std::vector<bool> is_needed = needed_operators(graph);  // Vela drops the rest unseen.
    for (std::size_t i = 0; i < found.size(); ++i) {
      const bool is_compiled = !compiled.empty() && is_needed[i];
      all.push_back(is_compiled ? reconcile(std::move(found[i]), compiled[all.size()]) : std::move(found[i]));
    }
  }
  return all;
}

inline std::vector<OperatorPlacement> place_operators(const Model& model, std::vector<Findings> all) {
  std::vector<std::vector<bool>> edges;
  for (const Subgraph& graph : data_of(model).graph.subgraphs) edges.push_back(edge_tensors(graph));
  std::vector<OperatorPlacement> result;
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph& graph, const Operator& op) {
    Findings& found = all[static_cast<std::size_t>(info.index)];
    OperatorPlacement placed{info, count_macs(graph, op), !hides_macs(op), has_floats(graph, op), Placement::Npu};
    if (!found.failures.empty()) {
      placed.placement = Placement::Cpu;
      placed.obstacle = obstacle_of(graph, op, found, edges[static_cast<std::size_t>(info.subgraph)]);
      placed.reasons = std::move(found.failures);
    } else if (!found.doubts.empty()) {
      placed.placement = Placement::Unchecked;
      placed.obstacle = Obstacle::Unchecked;
      placed.reasons = std::move(found.doubts);
    }
    result.push_back(std::move(placed));
  });
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
