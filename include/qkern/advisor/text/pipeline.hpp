// The sections on a pipeline.
#pragma once

#include <qkern/advisor/columns.hpp>
#include <qkern/advisor/pipeline_report.hpp>

#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline std::string section(const PipelineCompatibility& found) {
  Columns table("rlrl", {"#", "Stage", "Group", "Target"});
  int number = 0;
  for (const StagePlacement& stage : found.stages) {
    table.row({cell(++number), stage.name, cell(stage.group), qkern::name(stage.target)});
    if (!stage.reason.empty()) table.note(stage.reason);
  }
  return join({"\nCompatibility with ", qkern::name(found.target), "\n", table.text()});
}

inline std::string section(const PipelinePerformance& found) {
  Columns table("llrr", {"Group", "Target", "Bytes in and out", "Time"});
  for (const GroupTime& group : found.groups) {
    table.row({group.names, qkern::name(group.target), grouped(static_cast<double>(group.bytes)),
               milliseconds(group.seconds)});
  }
  table.row({"The whole plan", "", "", milliseconds(found.seconds)});
  return "\nPerformance, measured here\n" + table.text();
}

inline std::string section(const PipelineOptimization& found) {
  Columns table("lrrrrrr",
                {"Change", "Original", "Changed", "Improvement", "Bytes in and out", "SQNR in dB", "Largest error"});
  for (const Trial& trial : found.trials) {
    const Change& time = trial.seconds;
    std::vector<std::string> row = {describe(trial), cell(time.original, milliseconds),
                                    cell(time.optimized, milliseconds), cell(time.improvement, percent)};
    if (trial.error) {
      row.insert(row.end(), {grouped(static_cast<double>(trial.bytes)), decibels(*trial.error),
                             join({static_cast<float>(trial.error->max_error)})});
    }
    table.row(row);
    if (!time.optimized.is_available()) table.note(time.optimized.reason);
  }
  return "\nOptimization, measured here\n" + table.text();
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
