// Runs the passes of a schedule, one after another.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/pipeline/heap_workspace.hpp>
#include <qkern/pipeline/pass_runner.hpp>
#include <qkern/pipeline/run_checks.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// A view with no parameters matches a planned scale of 1, but a kernel would refuse it.
template <class View>
View as_planned(const View& given, const TensorInfo& planned) {
  return {given.buffer(), {planned.type, planned.shape, planned.quantization, given.info().strides}};
}

/// Whether arguments that have passed their checks are better served by the plan's `for_sweeps`.
inline bool takes_sweep(const Schedule& schedule, const RunArguments& arguments) {
  for (std::size_t i = 0; schedule.for_sweeps != nullptr && i < schedule.stages.size(); ++i) {
    if (schedule.stages[i]->stage->sweeps(schedule.input_of(i), *arguments.places)) return true;
  }
  return false;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_passes(const Schedule& schedule, const StageInput& in, const RunArguments& arguments,
                              const AnyView& out, std::byte* workspace, const SectionRunner* sections) {
  if (schedule.passes.empty())
    copy_tensor(movable(in), erase<std::byte>(out), SimdTargets::fastest(), schedule.executor);
  if (schedule.workspace_bytes > 0)
    workspace += -reinterpret_cast<std::uintptr_t>(workspace) % to_size(workspace_alignment);
  const std::array buffers = {workspace, workspace + schedule.buffer_bytes[0]};
  std::byte* rows = buffers[1] + schedule.buffer_bytes[1];

  const auto decoding_before = [&](std::size_t stage) -> const AnyDecoding& {
    const bool has_given_type = arguments.frame == nullptr && schedule.input_of(stage).type == in.info().type;
    return has_given_type ? in.decoding : schedule.decodings[stage];
  };
  auto stored = as_planned<AnyConstView>(in, schedule.input);
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    const Pass& pass = schedule.passes[i];
    const PlannedStage& last = schedule.planned[pass.last];
    const StageInput from{stored, decoding_before(pass.first)};
    const AnyView to = i + 1 == schedule.passes.size()
                           ? as_planned(out, last.output)
                           : AnyView({buffers[i % 2], storage_bytes(last.output)}, last.output);
    if (pass.fused != nullptr) {
      run_pass(static_cast<const FusedPass&>(*pass.fused), source(from), arguments,
               erase<std::byte>(to, decoding_before(pass.last + 1).elements.movers), rows, schedule.executor,
               pass.tasks);
    } else {
      const Status status = pass.section == nullptr ? schedule.stages[pass.last]->stage->run_with(
                                                          arguments, from, to, {last.target, false, schedule.executor})
                            : sections != nullptr ? sections->run_section(pass, from, to)
                                                  : pass.section->prepared->run(from, to);
      if (!status.ok()) return status;
    }
    stored = to;
  }
  return {};
}

template <bool FromFrame>
Status run_schedule(const Schedule& schedule, const StageInput& in, const RunArguments& arguments, const AnyView& out,
                    const std::span<std::byte>* workspace) {
  Checks check("run", BlockTypes::Taken);
  const std::size_t bytes = schedule.most_workspace_bytes();
  const auto used =
      workspace != nullptr && workspace->size() >= bytes ? workspace->first(bytes) : std::span<std::byte>();
  if (!check_given(check, schedule, arguments) ||
      !(FromFrame ? check_frame_ends(check, schedule.input, *arguments.frame, out)
                  : check_ends(check, schedule.input, in, out)) ||
      !check_as_planned(check, "out", out.info(), schedule.input_of(schedule.planned.size())) ||
      (workspace != nullptr && !check_workspace(check, *workspace, bytes, FromFrame ? nullptr : &in)) ||
      (FromFrame && !check_planes_apart(check, *arguments.frame, used)) ||
      (arguments.places != nullptr && !check_places_apart(check, *arguments.places, used)) ||
      !check_accepted(check, schedule, in.info(), arguments)) {
    return check.status();
  }
  const Schedule& chosen = takes_sweep(schedule, arguments) ? *schedule.for_sweeps : schedule;
  const HeapWorkspace heap(workspace == nullptr ? chosen.workspace_bytes : 0);
  if (workspace == nullptr && chosen.workspace_bytes > 0 && heap.data == nullptr) return heap.refusal();
  return run_passes(chosen, in, arguments, out, workspace != nullptr ? workspace->data() : heap.data, nullptr);
}

QKERN_INSTANTIATE(run_schedule<false>);
QKERN_INSTANTIATE(run_schedule<true>);

}  // namespace qkern::detail_abi::inline QKERN_HOME
