// Runs the passes of a schedule, one after another.
#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/frame_checks.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/pipeline/pass_runner.hpp>
#include <qkern/pipeline/schedule.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// A workspace from the heap. It is null if there is no memory.
struct HeapWorkspace {
  explicit HeapWorkspace(std::size_t bytes) : data(bytes > 0 ? new(std::nothrow) std::byte[bytes] : nullptr) {}
  HeapWorkspace(const HeapWorkspace&) = delete;
  HeapWorkspace& operator=(const HeapWorkspace&) = delete;
  ~HeapWorkspace() { delete[] data; }

  std::byte* data;
};

/// A view with no parameters matches a planned scale of 1, but a kernel would refuse it.
template <class View>
View as_planned(const View& given, const TensorInfo& planned) {
  return {given.buffer(), {planned.type, planned.shape, planned.quantization, given.info().strides}};
}

/// That the input is as planned, and apart from the output, which is valid too.
QKERN_LAZY bool check_ends(Checks& check, const Schedule& schedule, const AnyConstView& in, const YuvFrame* frame,
                           const AnyView& out) {
  if (frame == nullptr) {
    return check.operands(erase<const std::byte>(in), erase<std::byte>(out), InPlace::Refused) &&
           check_as_planned(check, "in", in.info(), schedule.input);
  }
  const Shape& planned = schedule.input.shape;
  return check.output(erase<std::byte>(out)) && check_frame(check, *frame) &&
         (frame->info().shape == planned || check.refuse({"frame: the size must be ", planned[1], " by ", planned[0],
                                                          ", but is ", frame->width, " by ", frame->height}));
}

/// That nothing which is written lies over what the arguments borrow.
QKERN_LAZY bool check_borrowed(Checks& check, const RunArguments& arguments, std::span<const std::byte> workspace) {
  const auto is_apart = [&](const char* name, const auto& values) {
    return check.unwritten(name, values) &&
           (!AddressRange(values).overlaps(AddressRange(workspace)) || check.refuse({name, " and workspace overlap"}));
  };
  for (int which = 0; which < 3 && arguments.frame != nullptr; ++which) {
    const PlaneLayout plane(*arguments.frame, which);
    if (!is_apart(plane.name, plane.bytes())) return false;
  }
  return arguments.places == nullptr ||
         (is_apart("boxes", arguments.places->boxes()) && is_apart("maps", arguments.places->maps()));
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_passes(const Schedule& schedule, const AnyConstView& in, const RunArguments& arguments,
                              const AnyView& out, std::byte* workspace, const SectionRunner* sections) {
  if (schedule.passes.empty())
    copy_tensor(erase<const std::byte>(in), erase<std::byte>(out), SimdTargets::fastest(), schedule.executor);
  if (schedule.workspace_bytes > 0)
    workspace += -reinterpret_cast<std::uintptr_t>(workspace) % to_size(workspace_alignment);
  const std::array buffers = {workspace, workspace + schedule.buffer_bytes[0]};
  std::byte* rows = buffers[1] + schedule.buffer_bytes[1];

  AnyConstView from = as_planned(in, schedule.input);
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    const Pass& pass = schedule.passes[i];
    const PlannedStage& last = schedule.planned[pass.last];
    const AnyView to = i + 1 == schedule.passes.size()
                           ? as_planned(out, last.output)
                           : AnyView({buffers[i % 2], storage_bytes(last.output)}, last.output);
    if (pass.fused != nullptr) {
      run_pass(static_cast<const FusedPass&>(*pass.fused), erase<const std::byte>(from), arguments,
               erase<std::byte>(to), rows, schedule.executor, pass.tasks);
    } else {
      const Status status = pass.section == nullptr ? schedule.stages[pass.last]->stage->run_with(
                                                          arguments, from, to, {last.target, false, schedule.executor})
                            : sections != nullptr ? sections->run_section(pass, from, to)
                                                  : pass.section->prepared->run(from, to);
      if (!status.ok()) return status;
    }
    from = to;
  }
  return {};
}

QKERN_ENTRY Status run_schedule(const Schedule& schedule, const AnyConstView& in, const RunArguments& arguments,
                                const AnyView& out, const std::span<std::byte>* workspace) {
  Checks check("run");
  const std::size_t bytes = schedule.workspace_bytes;
  if (!check_given(check, schedule, arguments) || !check_ends(check, schedule, in, arguments.frame, out) ||
      !check_as_planned(check, "out", out.info(), schedule.input_of(schedule.planned.size())) ||
      (workspace != nullptr &&
       !check_workspace(check, *workspace, bytes, arguments.frame == nullptr ? &in : nullptr)) ||
      !check_borrowed(check, arguments, workspace != nullptr ? workspace->first(bytes) : std::span<std::byte>()) ||
      !check_accepted(check, schedule, in.info(), arguments)) {
    return check.status();
  }
  const HeapWorkspace heap(workspace == nullptr ? bytes : 0);
  if (workspace == nullptr && bytes > 0 && heap.data == nullptr) {
    check.refuse({"there is no memory for a workspace of ", bytes, " bytes"}, StatusCode::Unavailable);
    return check.status();
  }
  return run_passes(schedule, in, arguments, out, workspace != nullptr ? workspace->data() : heap.data, nullptr);
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
