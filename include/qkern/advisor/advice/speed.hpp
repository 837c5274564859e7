// Advice on where the cycles go. The thresholds are those of Arm's ML Inference Advisor.
#pragma once

#include <qkern/advisor/advice/conclusion.hpp>
#include <qkern/advisor/performance.hpp>
#include <qkern/advisor/ranking.hpp>

#include <cstddef>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline bool is_memory_bound(const LayerPerformance& layer) {
  return layer.memory_cycles.value > layer.npu_cycles.value;
}

inline bool has_low_mac_use(const LayerPerformance& layer) {
  if (layer.type == "CONV_2D" || layer.type == "TRANSPOSE_CONV") return layer.mac_use.value < 0.55;
  return layer.type == "DEPTHWISE_CONV_2D" && layer.mac_use.value < 0.03;
}

/// The layers that have cycles in an inference.
inline std::vector<const LayerPerformance*> slowest_first(const Performance& found) {
  std::vector<double> cycles;
  for (const LayerPerformance& layer : found.layers) cycles.push_back(layer.cycles.value);
  std::vector<const LayerPerformance*> layers;
  for (const std::size_t position : costliest_first(cycles)) layers.push_back(&found.layers[position]);
  return layers;
}

inline void advise_on(const Performance& found, std::vector<Advice>& advice) {
  if (!found.npu.cycles.is_available()) {
    advice.push_back({"no_estimate", join({"There are no cycles to advise on: ", found.npu.cycles.reason, "."})});
    return;
  }
  if (found.cpu_operators > 0) {
    advice.push_back({"partial_estimate", join({"The cycles leave out ", counted(found.cpu_operators, "operator"),
                                                " on the CPU, which Vela does not estimate."})});
  }
  const std::vector<const LayerPerformance*> layers = slowest_first(found);
  const auto add = [&](const char* kind, const char* before, const char* after, const auto& applies) {
    std::vector<int> indices;
    double cycles = 0;
    for (std::size_t rank = 0; rank < layers.size(); ++rank) {
      if (!applies(*layers[rank], rank)) continue;
      indices.push_back(layers[rank]->index);
      cycles += layers[rank]->cycles.value;
    }
    if (indices.empty()) return;
    advice.push_back(
        {kind,
         join({before, listed(indices), ", with ", percent(cycles / found.npu.cycles.value), " of the cycles.", after}),
         indices});
  };

  add("hot_layers", "Hot layers, slowest first: ", "", [&](const LayerPerformance& layer, std::size_t rank) {
    return rank < most_listed && 10 * layer.cycles.value >= layers[0]->cycles.value;
  });
  add("memory_bound", "Memory bound: ", " A wider NPU does not help there.",
      [](const LayerPerformance& layer, std::size_t) { return is_memory_bound(layer); });
  add("shrink_weights", "Waiting for weights: ", " Fewer, pruned or clustered weights help there.",
      [](const LayerPerformance& layer, std::size_t) { return is_memory_bound(layer) && layer.waits_for_weights; });
  add("low_mac_use", "Low MAC use: ", "",
      [](const LayerPerformance& layer, std::size_t) { return has_low_mac_use(layer); });
  add("round_channels", "Channels that leave part of the array idle: ", " Multiples of 16 fill it better.",
      [](const LayerPerformance& layer, std::size_t) {
        return has_low_mac_use(layer) && layer.has_ragged_channels && !is_memory_bound(layer);
      });
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
