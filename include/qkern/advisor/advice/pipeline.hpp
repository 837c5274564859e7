// Advice on a pipeline.
#pragma once

#include <qkern/advisor/advice/conclusion.hpp>
#include <qkern/advisor/pipeline_report.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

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

}  // namespace qkern::inline QKERN_ISA::advisor::detail
