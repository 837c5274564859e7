// How often work passes between the NPU and the CPU in one inference.
#pragma once

#include <qkern/advisor/tflite/dependencies.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// In a model that Vela has compiled, whose operators run in the file's order.
inline Index compiled_switches(const Graph& model) {
  Index switches = 0;
  for (const Subgraph& graph : model.subgraphs) {
    for (std::size_t i = 1; i < graph.operators.size() && !graph.is_start_up; ++i) {
      switches += graph.operators[i].is_compiled() != graph.operators[i - 1].is_compiled() ? 1 : 0;
    }
  }
  return switches;
}

/// The fewest in any order of a subgraph's operators that makes each tensor before it is read.
///
/// The processors take turns. It is best to run each operator in the earliest turn of its processor that is not before
/// the turns of its inputs, which leaves one choice: who starts.
inline Index fewest_switches(const Subgraph& graph, const std::vector<bool>& is_on_npu) {
  const std::vector<bool> is_needed = needed_operators(graph);
  const auto last_turn = [&](bool npu_starts) {
    std::vector<Index> made_in(graph.tensors.size());
    Index last = 0;
    for (std::size_t i = 0; i < graph.operators.size(); ++i) {
      if (!is_needed[i]) continue;
      Index turn = 0;
      for (const std::int32_t input : graph.operators[i].inputs) {
        if (input != absent_input) turn = std::max(turn, made_in[static_cast<std::size_t>(input)]);
      }
      if ((turn % 2 == 0) != (is_on_npu[i] == npu_starts)) ++turn;
      for (const std::int32_t output : graph.operators[i].outputs) made_in[static_cast<std::size_t>(output)] = turn;
      last = std::max(last, turn);
    }
    return last;
  };
  return std::min(last_turn(true), last_turn(false));
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
