// Lets one plan's stages be added to another pipeline, so that a part or a variant of it can be timed.
#pragma once

#include <qkern/pipeline.hpp>

#include <cstddef>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

struct BorrowedStage {
  const Plan& plan;
  const Stage& stage;
};

/// The planner sees the stage itself, so it fuses and offloads it as before. A copy of the plan keeps it alive.
inline const Stage& stage_for(const BorrowedStage& borrowed, PlanMemory& memory) {
  memory.make<Plan>(borrowed.plan);
  return borrowed.stage;
}

/// Adds the stages of `plan` from `first` up to `end`, with their hints.
inline void borrow_stages(Pipeline& pipeline, const Plan& plan, std::size_t first, std::size_t end) {
  for (const StageLink* link : PlanAccess::schedule_of(plan).stages.subspan(first, end - first)) {
    if (link->has_hint) pipeline << link->hint;
    pipeline << BorrowedStage{plan, *link->stage};
  }
}

/// Whether the last stage is a `to` that does nothing but convert.
inline bool ends_by_converting(const Plan& plan) {
  const Schedule& schedule = PlanAccess::schedule_of(plan);
  if (schedule.stages.empty() || std::string_view(schedule.planned.back().name) != To::kernel) return false;
  const TensorInfo& in = schedule.input_of(schedule.stages.size() - 1);
  return schedule.stages.back()->stage->operation(in, plan.output()).descriptor == nullptr;
}

}  // namespace qkern::inline QKERN_ISA::detail
