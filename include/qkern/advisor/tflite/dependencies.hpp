// What depends on what in a model, and which parts of it run.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// For each operator, whether an output or a side effect depends on it.
inline std::vector<bool> needed_operators(const Subgraph& graph) {
  std::vector<bool> is_read(graph.tensors.size());
  const auto read = [&](const std::vector<std::int32_t>& indices) {
    for (const std::int32_t index : indices) {
      if (index != absent_input) is_read[static_cast<std::size_t>(index)] = true;
    }
  };
  read(graph.outputs);
  std::vector<bool> is_needed(graph.operators.size());
  for (std::size_t i = is_needed.size(); i-- > 0;) {
    const Operator& op = graph.operators[i];
    const auto is_wanted = [&](std::int32_t index) -> bool { return is_read[static_cast<std::size_t>(index)]; };
    is_needed[i] = op.outputs.empty() || std::any_of(op.outputs.begin(), op.outputs.end(), is_wanted);
    if (is_needed[i]) read(op.inputs);
  }
  return is_needed;
}

/// For each tensor, whether it is an input or an output of the subgraph.
inline std::vector<bool> edge_tensors(const Subgraph& graph) {
  std::vector<bool> is_edge(graph.tensors.size());
  for (const auto* indices : {&graph.inputs, &graph.outputs}) {
    for (const std::int32_t index : *indices) is_edge[static_cast<std::size_t>(index)] = true;
  }
  return is_edge;
}

/// For each subgraph, whether the first one leads to it. With `at_start_up`, CALL_ONCE is followed too.
inline std::vector<bool> reached_subgraphs(const Graph& model, bool at_start_up) {
  std::vector<bool> is_reached(model.subgraphs.size());
  for (Extents waiting = {0}; !waiting.empty();) {
    const auto index = static_cast<std::size_t>(waiting.back());
    waiting.pop_back();
    if (index >= is_reached.size() || is_reached[index]) continue;
    is_reached[index] = true;
    for (const Operator& op : model.subgraphs[index].operators) {
      if (op.type == "CALL_ONCE" && !at_start_up) continue;
      waiting.insert(waiting.end(), op.options.called.begin(), op.options.called.end());
    }
  }
  return is_reached;
}

inline void mark_start_up_subgraphs(Graph& model) {
  const std::vector<bool> ever = reached_subgraphs(model, true);
  const std::vector<bool> always = reached_subgraphs(model, false);
  for (std::size_t i = 0; i < ever.size(); ++i) model.subgraphs[i].is_start_up = ever[i] && !always[i];
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
