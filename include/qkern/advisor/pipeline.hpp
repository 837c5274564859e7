// The three collectors, for a Pipeline on one of qkern's own targets. The context names the target, and lends any
// back end and threads, so nothing here depends on OpenCL.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/borrowed_stage.hpp>
#include <qkern/advisor/pipeline_report.hpp>
#include <qkern/advisor/strings.hpp>
#include <qkern/debug/compare.hpp>
#include <qkern/kernels/calibrate/calibrate.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// How long to measure. Each time is the least over the runs, after one that warms up.
struct Timing {
  int least_runs = 5;           ///< At least one is made.
  double least_seconds = 0.05;  ///< For each measurement.
};

namespace detail {

using qkern::detail::borrow_stages;
using qkern::detail::ends_by_converting;
using qkern::detail::facts_for;

/// A plan that has been run, and what it made.
struct Run {
  Plan plan;
  std::vector<std::byte> bytes;
  double seconds = HUGE_VAL;

  [[nodiscard]] AnyConstView output() const { return view(bytes, plan.output()); }
  [[nodiscard]] std::size_t traffic() const { return storage_bytes(plan.input()) + bytes.size(); }
};

inline Result<Run> measure(const Pipeline& pipeline, const AnyConstView& in, const Context& context,
                           const Timing& timing, Fusion fusion = Fusion::On) {
  const Result<Plan> plan = pipeline.plan(context, fusion);
  if (!plan.ok()) return plan.status();
  Run run{*plan, std::vector<std::byte>(storage_bytes(plan->output()))};
  std::vector<std::byte> workspace(plan->workspace_bytes());
  const AnyView out = view(run.bytes, plan->output());

  using Clock = std::chrono::steady_clock;
  double total = 0;
  for (Index runs = -1; runs < 1 || runs < timing.least_runs || total < timing.least_seconds; ++runs) {
    const Clock::time_point start = Clock::now();
    if (const Status status = plan->run(in, out, workspace); !status.ok()) return status;
    const Clock::duration ticks = std::max(Clock::now() - start, Clock::duration(1));
    if (runs < 0) continue;
    total += std::chrono::duration<double>(ticks).count();
    run.seconds = std::fmin(run.seconds, std::chrono::duration<double>(ticks).count());
  }
  return run;
}

/// Those that are tried, where they have fewer bits.
inline constexpr std::array narrow_types = {DataType::Float16, DataType::BFloat16, DataType::QAsymmS8,
                                            DataType::QAsymmS4};

/// The stage that stores such values as `type`, with parameters that cover them.
inline Result<To> narrowing(const AnyConstView& values, DataType type) {
  if (!facts_for(type).quantized) return To{type};
  const Result<Quantization> chosen = choose_quantization(values, type);
  if (!chosen.ok()) return chosen.status();
  return To{type, *chosen};
}

/// The input is narrowed beforehand, and a new first stage widens it for the others.
inline Result<Run> with_narrow_input(const Run& baseline, const AnyConstView& in, DataType type, const Context& context,
                                     const Timing& timing) {
  const Result<To> narrow = narrowing(in, type);
  if (!narrow.ok()) return narrow.status();
  const Result<Run> input = measure(Pipeline(in.info()) << *narrow, in, {}, {1, 0});
  if (!input.ok()) return input.status();
  Pipeline changed(input->plan.output());
  if (!baseline.plan.stages().empty()) changed << baseline.plan.stages().front().hint;
  changed << To{in.info().type, in.info().quantization};
  borrow_stages(changed, baseline.plan, 0, baseline.plan.stages().size());
  return measure(changed, input->output(), context, timing);
}

/// A last stage that only converts is replaced, and otherwise one is added.
inline Result<Run> with_narrow_output(const Run& baseline, const AnyConstView& in, DataType type,
                                      const Context& context, const Timing& timing) {
  const Result<To> narrow = narrowing(baseline.output(), type);
  if (!narrow.ok()) return narrow.status();
  const std::span<const PlannedStage> stages = baseline.plan.stages();
  Pipeline changed(in.info());
  borrow_stages(changed, baseline.plan, 0, stages.size() - (ends_by_converting(baseline.plan) ? 1 : 0));
  if (!stages.empty()) changed << stages.back().hint;
  return measure(changed << *narrow, in, context, timing);
}

inline Trial judge(Trial trial, const Result<Run>& run, const Run& baseline) {
  trial.seconds = change(known(baseline.seconds), run.ok() ? known(run->seconds) : unavailable(run.status().message()));
  if (!run.ok()) return trial;
  trial.bytes = run->traffic();
  if (const Result<Comparison> found = compare(run->output(), baseline.output()); found.ok()) {
    trial.error = Distortion{found->sqnr_db, found->max_error};
  }
  return trial;
}

}  // namespace detail

/// Which stages the context's target runs, and why not the others. It plans as if falling back were allowed.
inline Result<PipelineCompatibility> collect_compatibility(const Pipeline& pipeline, Context context = {}) {
  context.allow_fallback = true;
  const Result<Plan> plan = pipeline.plan(context);
  if (!plan.ok()) return plan.status();
  PipelineCompatibility result{context.target == Target::Auto ? *selected_target() : context.target};
  for (const PlannedStage& stage : plan->stages()) {
    StagePlacement& placed = result.stages.emplace_back(StagePlacement{stage.name, stage.target, stage.pass});
    if (stage.target == result.target) continue;
    const bool is_hinted_away = stage.hint != context.target && stage.hint != result.target;
    placed.reason = is_hinted_away ? detail::join({"the pipeline hints ", qkern::name(stage.hint), " for it"})
                                   : stage.fallback_reason;
  }
  return result;
}

/// Times the plan on a sample of its input, and then each fused group on what the groups before it made.
inline Result<PipelinePerformance> collect_performance(const Pipeline& pipeline, const AnyConstView& sample,
                                                       const Context& context = {}, const Timing& timing = {}) {
  using namespace detail;
  const Result<Run> whole = measure(pipeline, sample, context, timing);
  if (!whole.ok()) return whole.status();
  PipelinePerformance result{whole->seconds, whole->plan.workspace_bytes()};

  const std::span<const PlannedStage> stages = whole->plan.stages();
  std::optional<Run> previous;
  for (std::size_t first = 0, end = 0; first < stages.size(); first = end) {
    std::string names;
    for (; end < stages.size() && stages[end].pass == stages[first].pass; ++end) {
      names.append(end > first ? " + " : "") += stages[end].name;
    }
    const AnyConstView in = previous ? previous->output() : sample;
    Pipeline group(in.info());
    borrow_stages(group, whole->plan, first, end);
    Result<Run> run = measure(group, in, context, timing);
    if (!run.ok()) return run.status();
    result.groups.push_back({static_cast<int>(first + 1), static_cast<int>(end), names, stages[first].target,
                             run->traffic(), run->seconds});
    previous = *std::move(run);
  }
  return result;
}

/// Times the pipeline with fusion off, and with each narrower type for a float input and for the output. The errors are
/// those on this sample, which also sets the scale and zero point of a narrower integer type.
inline Result<PipelineOptimization> collect_optimization(const Pipeline& pipeline, const AnyConstView& sample,
                                                         const Context& context = {}, const Timing& timing = {}) {
  using namespace detail;
  const Result<Run> baseline = measure(pipeline, sample, context, timing);
  if (!baseline.ok()) return baseline.status();
  PipelineOptimization result{baseline->traffic()};
  const auto add = [&](Trial::Kind kind, DataType type, const Result<Run>& run) {
    result.trials.push_back(judge({kind, type}, run, *baseline));
  };

  add(Trial::Kind::FusionOff, {}, measure(pipeline, sample, context, timing, Fusion::Off));
  const auto& input = facts_for(sample.info().type);
  for (const DataType type : narrow_types) {
    if (input.quantized || facts_for(type).bits >= input.bits) continue;
    add(Trial::Kind::NarrowInput, type, with_narrow_input(*baseline, sample, type, context, timing));
  }
  for (const DataType type : narrow_types) {
    if (facts_for(type).bits >= facts_for(baseline->plan.output().type).bits) continue;
    add(Trial::Kind::NarrowOutput, type, with_narrow_output(*baseline, sample, type, context, timing));
  }
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
