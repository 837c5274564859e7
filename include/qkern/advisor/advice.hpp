// Draws conclusions from what was collected. The thresholds are those of Arm's ML Inference Advisor.
#pragma once

#include <qkern/advisor/pipeline_report.hpp>
#include <qkern/advisor/report.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// One conclusion.
struct Advice {
  std::string kind{};            ///< For programs, such as "memory_bound".
  std::string text{};            ///< For people.
  std::vector<int> operators{};  ///< The indices of those that it is about, or the numbers of a pipeline's stages.
};

namespace detail {

inline constexpr std::size_t most_listed = 10;

/// "operator 3", or "operators 0, 2 and 5".
inline std::string listed(const std::vector<int>& indices, const char* noun = "operator") {
  std::string text = join({noun, indices.size() == 1 ? " " : "s "});
  const std::size_t shown = std::min(indices.size(), most_listed);
  for (std::size_t i = 0; i < shown; ++i)
    text += join({i == 0 ? "" : i + 1 == indices.size() ? " and " : ", ", indices[i]});
  return shown < indices.size() ? join({text, " and ", indices.size() - shown, " more"}) : text;
}

inline void advise_on(const Compatibility& found, std::vector<Advice>& advice) {
  std::vector<int> on_cpu;
  std::vector<int> unchecked;
  std::vector<int> in_floats;
  for (const OperatorPlacement& op : found.operators) {
    if (op.placement == Placement::Cpu) on_cpu.push_back(op.index);
    if (op.placement == Placement::Unchecked) unchecked.push_back(op.index);
    if (op.placement == Placement::Cpu && op.has_floats) in_floats.push_back(op.index);
  }
  if (on_cpu.empty() && unchecked.empty()) advice.push_back({"all_on_npu", "Every operator runs on the NPU."});
  if (found.is_refused_by_vela) {
    advice.push_back({"refused", "Vela will not compile this model at all until the marked constraints are met."});
  }
  if (!on_cpu.empty()) {
    advice.push_back(
        {"cpu_operators",
         join({"The CPU runs ", listed(on_cpu), ". Meet the constraints, or use operators that the NPU has."}),
         on_cpu});
  }
  if (!in_floats.empty()) {
    advice.push_back({"floats",
                      join({"The NPU has no floats, as used by ", listed(in_floats),
                            ". Convert with full integer quantization, and int8 inputs and outputs."}),
                      in_floats});
  }
  if (found.switches.is_available() && found.switches.value > 2) {
    advice.push_back(
        {"switches", join({"Work passes between the NPU and the CPU ", grouped(found.switches.value),
                           " times. Each is a call to the driver, so keep the CPU's operators together."})});
  }
  if (!unchecked.empty()) {
    const char* remedy = found.is_from_vela ? "" : " The performance report shows where Vela puts it.";
    advice.push_back(
        {"unchecked", join({"The placement of ", listed(unchecked), " is not known.", remedy}), unchecked});
  }
}

inline bool has_low_mac_use(const LayerPerformance& layer) {
  if (layer.type == "CONV_2D" || layer.type == "TRANSPOSE_CONV") return layer.mac_use.value < 0.55;
  return layer.type == "DEPTHWISE_CONV_2D" && layer.mac_use.value < 0.03;
}

inline void advise_on(const Performance& found, std::vector<Advice>& advice) {
  if (!found.npu.cycles.is_available()) {
    advice.push_back({"no_estimate", join({"There are no cycles to advise on: ", found.npu.cycles.reason, "."})});
    return;
  }
  if (found.cpu_operators > 0) {
    advice.push_back({"partial_estimate", join({"The cycles leave out ", counted(found.cpu_operators, "operator"),
                                                " on the CPU, which may well take longer than all the rest."})});
  }
  std::multimap<double, const LayerPerformance*> slowest_first;
  for (const LayerPerformance& layer : found.layers) {
    if (layer.cycles.is_available()) slowest_first.emplace(-layer.cycles.value, &layer);
  }
  std::vector<int> hot;
  std::vector<int> memory_bound;
  std::vector<int> underused;
  double hot_cycles = 0;
  for (const auto& entry : slowest_first) {
    const LayerPerformance& layer = *entry.second;
    if (hot.size() < most_listed && 10 * layer.cycles.value >= slowest_first.begin()->second->cycles.value) {
      hot.push_back(layer.index);
      hot_cycles += layer.cycles.value;
    }
    if (layer.memory_cycles.value > layer.npu_cycles.value) memory_bound.push_back(layer.index);
    if (has_low_mac_use(layer)) underused.push_back(layer.index);
  }
  if (!hot.empty()) {
    advice.push_back({"hot_layers",
                      join({"Hot layers, slowest first: ", listed(hot), ", with ",
                            percent(hot_cycles / found.npu.cycles.value), " of the cycles. Start there."}),
                      hot});
  }
  if (!memory_bound.empty()) {
    advice.push_back({"memory_bound",
                      join({"Memory bound: ", listed(memory_bound),
                            ". Fewer, pruned or clustered weights help there, and a wider NPU does not."}),
                      memory_bound});
  }
  if (!underused.empty()) {
    advice.push_back(
        {"low_mac_use",
         join({"Low MAC use: ", listed(underused), ". Channel counts that are multiples of 16 fill the array better."}),
         underused});
  }
}

inline void advise_on(const std::vector<LayerFormats>& layers, std::vector<Advice>& advice) {
  double stored = 0;
  double packed = 0;
  const LayerFormats* worst = nullptr;
  for (const LayerFormats& layer : layers) {
    if (layer.formats.empty()) continue;
    const WeightFormat& blocked = layer.formats.back();
    stored += static_cast<double>(layer.stored_bytes);
    packed += static_cast<double>(blocked.packed_bytes);
    if (worst == nullptr || blocked.error.sqnr_db < worst->formats.back().error.sqnr_db) worst = &layer;
  }
  if (worst == nullptr || std::isinf(worst->formats.back().error.sqnr_db)) return;
  advice.push_back(
      {"weight_formats",
       join({"As int4 in blocks, the weights would take ", percent(packed / stored), " of their bytes, and operator ",
             worst->index, " would suffer most, at ", fixed(worst->formats.back().error.sqnr_db, 1), " dB."}),
       {worst->index}});
}

inline void advise_on(const Optimization& found, std::vector<Advice>& advice) {
  std::string effects;
  for (const auto& [what, figure] :
       {std::pair{"cycles", &found.cycles}, {"flash", &found.flash_bytes}, {"DRAM", &found.dram_bytes}}) {
    const Figure& gain = figure->improvement;
    if (!gain.is_available()) continue;
    effects += join({effects.empty() ? "" : ", and ", gain.value < 0 ? "adds " : "saves ",
                     percent(std::fabs(gain.value)), " of the ", what});
  }
  if (effects.empty()) {
    advice.push_back({"no_gain_estimate", join({"The gain is not known: ", found.cycles.improvement.reason, "."})});
  } else {
    advice.push_back({"gain", join({"The patch ", effects, "."})});
  }
}

inline void advise_on(const PipelineCompatibility& found, std::vector<Advice>& advice) {
  std::vector<int> elsewhere;
  for (std::size_t i = 0; i < found.stages.size(); ++i) {
    if (found.stages[i].target != found.target) elsewhere.push_back(static_cast<int>(i + 1));
  }
  const char* target = qkern::name(found.target);
  if (elsewhere.empty()) return advice.push_back({"all_on_target", join({"Every stage runs on ", target, "."})});
  advice.push_back(
      {"fallback",
       join({"Not on ", target, ": ", listed(elsewhere, "stage"), ". Each change of target ends a fused group."}),
       elsewhere});
}

inline void advise_on(const PipelinePerformance& found, std::vector<Advice>& advice) {
  if (found.groups.size() < 2) return;
  const GroupTime* slowest = found.groups.data();
  double total = 0;
  for (const GroupTime& group : found.groups) {
    total += group.seconds;
    if (group.seconds > slowest->seconds) slowest = &group;
  }
  std::vector<int> stages;
  for (int stage = slowest->first_stage; stage <= slowest->last_stage; ++stage) stages.push_back(stage);
  advice.push_back({"hot_group",
                    join({"The slowest group is ", slowest->names, ", with ", percent(slowest->seconds / total),
                          " of the groups' time."}),
                    stages});
}

inline void advise_on(const PipelineOptimization& found, std::vector<Advice>& advice) {
  constexpr double least_gain = 0.1;  // Less is within the noise of a short measurement.
  const std::size_t before = advice.size();
  for (const Trial& trial : found.trials) {
    const double gain = trial.seconds.improvement.value;
    if (!trial.error || !(gain >= least_gain)) continue;
    const double sqnr = trial.error->sqnr_db;
    advice.push_back(
        {"gain", join({"With ", describe(trial), ", it takes ", percent(gain), " less time, ",
                       sqnr == HUGE_VAL ? "with the same values" : "at an SQNR of " + fixed(sqnr, 1) + " dB",
                       " on this sample."})});
  }
  if (advice.size() == before) advice.push_back({"no_gain", "No change that was tried saves 10% of the time."});
}

}  // namespace detail

/// What the report's data suggest, section by section.
inline std::vector<Advice> advise(const Report& report) {
  std::vector<Advice> advice;
  if (report.compatibility) detail::advise_on(*report.compatibility, advice);
  if (report.performance) detail::advise_on(*report.performance, advice);
  if (report.weight_formats) detail::advise_on(*report.weight_formats, advice);
  if (report.optimization) detail::advise_on(*report.optimization, advice);
  if (report.weight_formats || report.optimization) {
    advice.push_back(
        {"accuracy",
         "Accuracy was not evaluated, and weight error does not predict it. Run both models on your validation set."});
  }
  return advice;
}

/// The same, for a pipeline.
inline std::vector<Advice> advise(const PipelineReport& report) {
  std::vector<Advice> advice;
  if (report.compatibility) detail::advise_on(*report.compatibility, advice);
  if (report.performance) detail::advise_on(*report.performance, advice);
  if (report.optimization) detail::advise_on(*report.optimization, advice);
  return advice;
}

}  // namespace qkern::inline QKERN_ISA::advisor
