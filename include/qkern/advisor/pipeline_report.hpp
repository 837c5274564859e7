// What the collectors find out about a Pipeline on one of qkern's own targets. See pipeline.hpp for the collectors.
#pragma once

#include <qkern/advisor/figure.hpp>
#include <qkern/core/context.hpp>
#include <qkern/formats/names.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// A stage, and where it runs.
struct StagePlacement {
  std::string name{};    ///< Its kernel, or "to".
  Target target{};       ///< The one that runs it.
  int group = 0;         ///< Stages with the same number are fused.
  std::string reason{};  ///< Why it is not on the target that was asked about, or "".
};

/// Where a pipeline runs.
struct PipelineCompatibility {
  Target target{};                       ///< The one that was asked about: never `Auto`.
  std::vector<StagePlacement> stages{};  ///< In order.
};

/// Stages that run as one.
struct GroupTime {
  int first_stage = 0;    ///< Counted from 1, as a plan's messages do.
  int last_stage = 0;     ///< The same, for a stage by itself.
  std::string names{};    ///< Such as "standardize + permute + to".
  Target target{};        ///< The one that runs them.
  std::size_t bytes = 0;  ///< Of their input and their output.
  double seconds = 0;     ///< By themselves, so a back end's copies are in each of its groups.
};

/// How long a pipeline takes on this machine.
struct PipelinePerformance {
  double seconds = 0;               ///< For the whole plan.
  std::size_t workspace_bytes = 0;  ///< Of the plan.
  std::vector<GroupTime> groups{};  ///< In order.
};

/// The pipeline with one thing changed.
struct Trial {
  /// What is changed.
  enum class Kind : std::uint8_t {
    FusionOff,     ///< Each stage runs its own kernel.
    NarrowInput,   ///< The input arrives as `type`.
    NarrowOutput,  ///< The output leaves as `type`.
  };

  Kind kind{};                        ///< What is changed.
  DataType type{};                    ///< The narrower type, unless it is fusion that is changed.
  Change seconds{};                   ///< From the pipeline as it is. Unavailable if the change cannot be planned.
  std::size_t bytes = 0;              ///< Of its input and its output, if it ran.
  std::optional<Distortion> error{};  ///< Of its output's real values against the pipeline's, if it ran.
};

/// What changes to a pipeline would gain, and cost.
struct PipelineOptimization {
  std::size_t bytes = 0;        ///< Of the input and the output as they are.
  std::vector<Trial> trials{};  ///< Fusion off, then narrower inputs, then narrower outputs.
};

/// All that was collected on one pipeline for one target: what `advise`, `to_text` and `to_json` take.
struct PipelineReport {
  std::optional<PipelineCompatibility> compatibility{};  ///< From `collect_compatibility`.
  std::optional<PipelinePerformance> performance{};      ///< From `collect_performance`.
  std::optional<PipelineOptimization> optimization{};    ///< From `collect_optimization`.
};

namespace detail {

/// "fusion off", or "Float16 output".
inline std::string describe(const Trial& trial) {
  if (trial.kind == Trial::Kind::FusionOff) return "fusion off";
  return std::string(qkern::name(trial.type)) + (trial.kind == Trial::Kind::NarrowInput ? " input" : " output");
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
