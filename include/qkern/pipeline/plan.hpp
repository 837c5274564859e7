#pragma once

#include <qkern/pipeline/pass_runner.hpp>
#include <qkern/pipeline/planner.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <ostream>
#include <span>
#include <string>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// That a tensor is the planned one, apart from its strides. How its codes are rounded is the plan's to say.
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
  for (Index i = 0; same && i < count; ++i) {
    same = decode_alike(affine_at(given.quantization, i), affine_at(planned.quantization, i));
  }
  return same || check.refuse({name, ": its scale and zero point are not those that were planned"});
}

inline constexpr Index workspace_alignment = 64;

/// That a workspace is big enough, and apart from the output that `check` knows and from `in`, if that is given.
inline bool check_workspace(Checks& check, std::span<const std::byte> workspace, std::size_t needed,
                            const AnyConstView* in) {
  if (workspace.size() < needed) {
    return check.refuse({"workspace has ", workspace.size(), " bytes, but the plan needs ", needed});
  }
  const auto used = workspace.first(needed);
  return check.unwritten("workspace", used) &&
         (in == nullptr || check.unread("workspace", used, erase<const std::byte>(*in)));
}

/// For arguments that have passed their checks. A back end's passes go to `run_segment(pass, from, to)`.
template <class RunSegment>
Status run_passes(const Schedule& schedule, const AnyConstView& in, const AnyView& out, std::span<std::byte> workspace,
                  const RunSegment& run_segment) {
  if (schedule.passes.empty()) return qkern::pad(in, out, {}, {.executor = schedule.executor});
  std::byte* start = workspace.data();
  if (schedule.buffer_bytes[0] + schedule.buffer_bytes[1] + schedule.chain_bytes > 0)
    start += -reinterpret_cast<std::uintptr_t>(start) % workspace_alignment;
  const std::array buffers = {start, start + schedule.buffer_bytes[0]};
  std::byte* rows = buffers[1] + schedule.buffer_bytes[1];
  // A view with no parameters matches a planned scale of 1, but a kernel would refuse it.
  const auto as_planned = [](const auto& given, const TensorInfo& planned) {
    return std::remove_cvref_t<decltype(given)>(
        given.buffer(), {planned.type, planned.shape, planned.quantization, given.info().strides});
  };
  AnyConstView from = as_planned(in, schedule.input);
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    const Pass& pass = schedule.passes[i];
    const PlannedStage& last = schedule.planned[pass.last];
    const AnyView to = i + 1 == schedule.passes.size()
                           ? as_planned(out, last.output)
                           : AnyView({buffers[i % 2], storage_bytes(last.output)}, last.output);
    if (pass.fused) {
      run_pass(*pass.fused, erase<const std::byte>(from), erase<std::byte>(to), rows, schedule.executor, pass.tasks);
    } else {
      const Stage& stage = *schedule.stages[pass.last].stage;
      const Status status =
          pass.segment ? run_segment(pass, from, to) : stage.run(from, to, {last.target, false, schedule.executor});
      if (!status.ok()) return status;
    }
    from = to;
  }
  return {};
}

struct PlanAccess;

inline std::string describe(const TensorInfo& info) {
  return Message().append({facts_for(info.type).name, " ", info.shape}).status(StatusCode::Ok).message();
}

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
  [[nodiscard]] std::size_t workspace_bytes() const noexcept {
    const Index bytes = schedule_->buffer_bytes[0] + schedule_->buffer_bytes[1] + schedule_->chain_bytes;
    return detail::to_size(bytes == 0 ? 0 : bytes + detail::workspace_alignment - 1);
  }

  /// Runs the stages. `in` and `out` are as planned, with any strides, and do not overlap. CPU stages never allocate.
  Status run(const AnyConstView& in, const AnyView& out, std::span<std::byte> workspace) const {
    detail::Checks check("run");
    if (!check_tensors(check, in, out) || !check_workspace(check, workspace, workspace_bytes(), &in)) {
      return check.status();
    }
    return run_checked(in, out, workspace);
  }

  /// `run` with a workspace from the heap, if the plan needs one.
  Status run(const AnyConstView& in, const AnyView& out) const {
    detail::Checks check("run");
    if (!check_tensors(check, in, out)) return check.status();
    const std::size_t bytes = workspace_bytes();
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would zero it, and throw.
    const std::unique_ptr<std::byte[]> workspace(bytes > 0 ? new (std::nothrow) std::byte[bytes] : nullptr);
    if (bytes == 0 || workspace != nullptr) return run_checked(in, out, {workspace.get(), bytes});
    check.refuse({"there is no memory for a workspace of ", bytes, " bytes"}, StatusCode::Unavailable);
    return check.status();
  }

  /// Prints each stage with its shape, type and target, what was fused, and the workspace. The form is for people.
  friend std::ostream& operator<<(std::ostream& stream, const Plan& plan) { return stream << plan.text(); }

 private:
  friend class Pipeline;
  friend struct detail::PlanAccess;

  explicit Plan(std::shared_ptr<const detail::Schedule> schedule) : schedule_(std::move(schedule)) {}

  bool check_tensors(detail::Checks& check, const AnyConstView& in, const AnyView& out) const {
    return check.operands(detail::erase<const std::byte>(in), detail::erase<std::byte>(out),
                          detail::InPlace::Refused) &&
           check_as_planned(check, "in", in.info(), input()) && check_as_planned(check, "out", out.info(), output());
  }

  Status run_checked(const AnyConstView& in, const AnyView& out, std::span<std::byte> workspace) const {
    return run_passes(*schedule_, in, out, workspace, [](const detail::Pass& pass, const auto& from, const auto& to) {
      return pass.segment->prepared->run(from, to);
    });
  }

  /// Of the stages from `first` on that share a number.
  [[nodiscard]] std::string heading(const detail::Pass& pass, std::size_t first) const {
    const std::string title = "pass " + std::to_string(stages()[first].pass);
    if (pass.fused)
      return title + ", fused: " + (pass.fused->chain().empty() ? "" : "row by row; ") + pass.fused->method();
    const bool shares_kernel = first < pass.last && stages()[first + 1].pass == stages()[first].pass;
    return title + (shares_kernel ? ", fused: one kernel" : "");
  }

  [[nodiscard]] std::string text() const {
    const auto column = [](std::string cell, std::size_t width) {
      return cell.append(width - std::min(cell.size(), width - 1), ' ');
    };
    std::string result = column("input", 27) + detail::describe(input()) + '\n';
    for (const detail::Pass& pass : schedule_->passes) {
      if (pass.segment) result += "copy to the device\n";
      for (std::size_t i = pass.first; i <= pass.last; ++i) {
        const PlannedStage& stage = stages()[i];
        if (i == pass.first || stage.pass != stages()[i - 1].pass) result += heading(pass, i) + '\n';
        result += column("  " + std::to_string(i + 1), 6) + column(stage.name, 21) +
                  column(detail::describe(stage.output), 32) + name(stage.target);
        if (*stage.fallback_reason != '\0')
          result += std::string(", not ") + name(stage.hint) + ": " + stage.fallback_reason;
        result += '\n';
      }
      if (pass.segment) result += "copy from the device\n";
    }
    return result + column("workspace", 27) + std::to_string(workspace_bytes()) + " bytes\n";
  }

  std::shared_ptr<const detail::Schedule> schedule_;
};

/// Lets a back end run a plan on its own buffers.
struct detail::PlanAccess {
  static const Schedule& schedule_of(const Plan& plan) { return *plan.schedule_; }
};

}  // namespace qkern::inline QKERN_ISA
