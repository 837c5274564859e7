#pragma once

#include <qkern/pipeline/pass_runner.hpp>
#include <qkern/pipeline/planner.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// That a tensor is the planned one, apart from its strides.
inline bool check_as_planned(Checks& check, const char* name, const TensorInfo& given, const TensorInfo& planned) {
  if (given.type != planned.type) {
    return check.refuse(
        {name, ": type must be ", facts_for(planned.type).name, ", but is ", facts_for(given.type).name});
  }
  if (given.shape != planned.shape)
    return check.refuse({name, ": shape must be ", planned.shape, ", but is ", given.shape});
  bool same = quantized_axis(given) == quantized_axis(planned) &&
              given.quantization.block_size == planned.quantization.block_size;
  const Index count = product(parameter_shape(planned), 0, planned.shape.rank());
  for (Index i = 0; same && i < count; ++i)
    same = affine_at(given.quantization, i) == affine_at(planned.quantization, i);
  return same || check.refuse({name, ": its scale and zero point are not those that were planned"});
}

inline std::string describe(const TensorInfo& info) {
  return Message().append({facts_for(info.type).name, " ", info.shape}).status(StatusCode::Ok).message();
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// A pipeline that is ready to run. It never changes, so threads can share it, each with its own workspace.
/// It owns all that it needs, apart from the context's executor and a `Debug` stage's stream. Copies are cheap.
class Plan {
 public:
  /// The most workspace that the two-argument `run` takes from the stack.
  static constexpr std::size_t stack_workspace_bytes = 65536;

  /// The tensor that the plan takes.
  [[nodiscard]] const TensorInfo& input() const noexcept { return schedule_->input; }
  /// The tensor that the plan makes. The plan owns its arrays.
  [[nodiscard]] const TensorInfo& output() const noexcept { return schedule_->input_of(schedule_->planned.size()); }
  /// What was decided for each stage.
  [[nodiscard]] std::span<const PlannedStage> stages() const noexcept { return schedule_->planned; }

  /// The size of workspace that `run` needs. It may have any alignment and contents.
  [[nodiscard]] std::size_t workspace_bytes() const noexcept {
    const Index bytes = schedule_->buffer_bytes[0] + schedule_->buffer_bytes[1] + schedule_->chain_bytes;
    return detail::to_size(bytes == 0 ? 0 : bytes + alignment - 1);
  }

  /// Runs the stages, and allocates nothing. `in` and `out` are as planned, with any strides, and do not overlap.
  Status run(const AnyConstView& in, const AnyView& out, std::span<std::byte> workspace) const {
    detail::Checks check("run");
    if (!check_arguments(check, in, out, workspace)) return check.status();
    const detail::Schedule& schedule = *schedule_;
    if (schedule.passes.empty()) return pad(in, out, {}, {.executor = schedule.executor});

    std::byte* first = workspace.data();
    if (workspace_bytes() > 0) first += -reinterpret_cast<std::uintptr_t>(first) % alignment;
    const std::array buffers = {first, first + schedule.buffer_bytes[0]};
    std::byte* rows = buffers[1] + schedule.buffer_bytes[1];
    AnyConstView from = in;
    for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
      const detail::Pass& pass = schedule.passes[i];
      const PlannedStage& last = schedule.planned[pass.last];
      const AnyView to =
          i + 1 == schedule.passes.size() ? out : AnyView({buffers[i % 2], storage_bytes(last.output)}, last.output);
      if (pass.fused) {
        run_pass(*pass.fused, detail::erase<const std::byte>(from), detail::erase<std::byte>(to), rows,
                 schedule.executor, pass.tasks);
      } else if (const Status status =
                     schedule.stages[pass.last].stage->run(from, to, {last.target, false, schedule.executor});
                 !status.ok()) {
        return status;
      }
      from = to;
    }
    return {};
  }

  /// `run` with the workspace on the stack. It refuses a plan that needs more than `stack_workspace_bytes`.
  Status run(const AnyConstView& in, const AnyView& out) const {
    if (workspace_bytes() == 0) return run(in, out, {});
    if (workspace_bytes() > stack_workspace_bytes) {
      return detail::Message()
          .append({"run: this plan needs a workspace of ", workspace_bytes(), " bytes, so pass one to run()"})
          .status(StatusCode::InvalidArgument);
    }
    detail::Tile<std::byte, stack_workspace_bytes> workspace;
    return run(in, out, workspace.values);
  }

  /// Prints each stage with its shape, type and target, what was fused, and the workspace. The form is for people.
  friend std::ostream& operator<<(std::ostream& stream, const Plan& plan) { return stream << plan.text(); }

 private:
  friend class Pipeline;
  static constexpr Index alignment = 64;

  explicit Plan(std::shared_ptr<const detail::Schedule> schedule) : schedule_(std::move(schedule)) {}

  bool check_arguments(detail::Checks& check, const AnyConstView& in, const AnyView& out,
                       std::span<const std::byte> workspace) const {
    if (!check.operands(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), detail::InPlace::Refused) ||
        !check_as_planned(check, "in", in.info(), input()) || !check_as_planned(check, "out", out.info(), output())) {
      return false;
    }
    if (workspace.size() < workspace_bytes()) {
      return check.refuse({"workspace has ", workspace.size(), " bytes, but the plan needs ", workspace_bytes()});
    }
    const auto used = workspace.first(workspace_bytes());
    return check.unwritten("workspace", used) && check.unread("workspace", used, detail::erase<const std::byte>(in));
  }

  [[nodiscard]] std::string text() const {
    const auto column = [](std::string cell, std::size_t width) {
      return cell.append(width - std::min(cell.size(), width - 1), ' ');
    };
    std::string result = column("input", 27) + detail::describe(input()) + '\n';
    for (const detail::Pass& pass : schedule_->passes) {
      result += "pass " + std::to_string(schedule_->planned[pass.first].pass);
      if (pass.fused)
        result += ", fused: " + std::string(pass.fused->chain().empty() ? "" : "row by row; ") + pass.fused->method();
      result += '\n';
      for (std::size_t i = pass.first; i <= pass.last; ++i) {
        const PlannedStage& stage = schedule_->planned[i];
        result += column("  " + std::to_string(i + 1), 6) + column(stage.name, 21) +
                  column(detail::describe(stage.output), 32) + name(stage.target);
        if (*stage.fallback_reason != '\0')
          result += std::string(", not ") + name(stage.hint) + ": " + stage.fallback_reason;
        result += '\n';
      }
    }
    return result + column("workspace", 27) + std::to_string(workspace_bytes()) + " bytes\n";
  }

  std::shared_ptr<const detail::Schedule> schedule_;
};

}  // namespace qkern::inline QKERN_ISA
