#pragma once

#include <qkern/pipeline/schedule.hpp>

#if QKERN_DEFINES_ENTRIES
#include <qkern/pipeline/planner.hpp>
#include <qkern/pipeline/print.hpp>
#include <qkern/pipeline/runner.hpp>
#endif

#include <concepts>
#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

struct PlanAccess;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// A pipeline that is ready to run. It never changes, so threads can share it, each with its own workspace.
/// It owns all that it needs, apart from the context's executor and a `Debug` stage's stream. Copies are cheap.
class Plan {
 public:
  /// The tensor that the plan takes.
  [[nodiscard]] const TensorInfo& input() const noexcept { return schedule_->input; }

  /// The tensor that the plan makes. The plan owns its arrays.
  [[nodiscard]] const TensorInfo& output() const noexcept { return schedule_->input_of(schedule_->planned.size()); }

  /// What was decided for each stage.
  [[nodiscard]] std::span<const PlannedStage> stages() const noexcept { return schedule_->planned; }

  /// The size of workspace that `run` needs. It may have any alignment and contents.
  [[nodiscard]] std::size_t workspace_bytes() const noexcept { return schedule_->most_workspace_bytes(); }

  /// Runs the stages. `in` and `out` are as planned, with any strides, and do not overlap. CPU stages never allocate.
  /// A typed `in` compiles the decoder of its own type, and an erased one those of all.
  template <std::convertible_to<AnyConstView> In = AnyConstView>
  Status run(const In& in, const AnyView& out, std::span<std::byte> workspace) const {
    return detail_abi::run_schedule<false>(*schedule_, detail::stage_input(in), {}, out, &workspace);
  }

  /// `run` with a workspace from the heap, if the plan needs one.
  template <std::convertible_to<AnyConstView> In = AnyConstView>
  Status run(const In& in, const AnyView& out) const {
    return detail_abi::run_schedule<false>(*schedule_, detail::stage_input(in), {}, out, nullptr);
  }

  /// The same two, for a plan that starts from the `info` of a frame. Any frame of that size will do.
  Status run(const YuvFrame& frame, const AnyView& out, std::span<std::byte> workspace) const {
    return detail_abi::run_schedule<true>(*schedule_, no_tensor(), {&frame}, out, &workspace);
  }
  Status run(const YuvFrame& frame, const AnyView& out) const {
    return detail_abi::run_schedule<true>(*schedule_, no_tensor(), {&frame}, out, nullptr);
  }

  /// The same four, for a plan with a `Regions` stage. `places` is a range of boxes, or of maps.
  template <std::convertible_to<AnyConstView> In = AnyConstView>
  Status run(const In& in, const Places& places, const AnyView& out, std::span<std::byte> workspace) const {
    return detail_abi::run_schedule<false>(*schedule_, detail::stage_input(in), {nullptr, &places}, out, &workspace);
  }
  template <std::convertible_to<AnyConstView> In = AnyConstView>
  Status run(const In& in, const Places& places, const AnyView& out) const {
    return detail_abi::run_schedule<false>(*schedule_, detail::stage_input(in), {nullptr, &places}, out, nullptr);
  }
  Status run(const YuvFrame& frame, const Places& places, const AnyView& out, std::span<std::byte> workspace) const {
    return detail_abi::run_schedule<true>(*schedule_, no_tensor(), {&frame, &places}, out, &workspace);
  }
  Status run(const YuvFrame& frame, const Places& places, const AnyView& out) const {
    return detail_abi::run_schedule<true>(*schedule_, no_tensor(), {&frame, &places}, out, nullptr);
  }

  /// Prints each stage with its shape, type and target, what was fused, and the workspace. The form is for people.
  friend std::ostream& operator<<(std::ostream& stream, const Plan& plan) {
    detail_abi::print_schedule(stream, *plan.schedule_);
    return stream;
  }

 private:
  friend class Pipeline;
  friend struct detail::PlanAccess;

  Plan(const detail_abi::PlanMemory& memory, const detail_abi::Schedule& schedule)
      : memory_(memory), schedule_(&schedule) {}

  [[nodiscard]] detail_abi::StageInput no_tensor() const { return {{{}, input()}, {}}; }

  detail_abi::PlanMemory memory_;
  const detail_abi::Schedule* schedule_;
};

/// Lets a back end run a plan on its own buffers, and the advisor time its parts.
struct detail::PlanAccess {
  static const Schedule& schedule_of(const Plan& plan) { return *plan.schedule_; }
};

}  // namespace qkern::inline QKERN_ISA
