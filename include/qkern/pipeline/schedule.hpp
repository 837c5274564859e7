// All that a plan holds, and the entries that make it, run it and print it.
#pragma once

#include <qkern/core/context.hpp>
#include <qkern/engine/checks.hpp>
#include <qkern/engine/stage.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>

namespace qkern {

/// Whether planning may join stages. The bytes are the same either way.
enum class Fusion : std::uint8_t {
  On,   ///< Neighbouring stages share a pass over memory where they can.
  Off,  ///< Each stage runs its own kernel.
};

/// What planning decided for a stage.
struct PlannedStage {
  const char* name = "";             ///< Its kernel, or "to".
  TensorInfo output{};               ///< What it yields. The plan owns the arrays.
  Target hint = Target::Auto;        ///< The target that was asked for.
  Target target = Target::Auto;      ///< The target that runs it.
  const char* fallback_reason = "";  ///< Why that is not the hinted one, or "".
  int pass = 0;                      ///< Stages with the same number are fused.
};

}  // namespace qkern

namespace qkern::detail_abi {

/// A stage of a pipeline, in a list from the last to the first.
struct StageLink {
  const Stage* stage;
  bool has_hint;  // If not, the context's target holds.
  Target hint;
  const StageLink* previous;
};

/// One trip through host memory: the stages from `first` to `last`.
struct Pass {
  std::size_t first;
  std::size_t last;
  const Fuser* fused;  // With neither this nor a section, the one stage runs its own kernel.
  const Section* section;
  int tasks;
};

/// It lives in a plan's memory, and never changes once it is made.
struct Schedule {
  TensorInfo input;
  std::span<const StageLink*> stages;
  std::span<PlannedStage> planned;
  std::span<Pass> passes;
  Executor* executor;
  bool takes_frame;  // In place of an input tensor.
  bool takes_places;

  // The workspace holds two buffers that the passes' results alternate between, and then the rows of the chains.
  std::array<Index, 2> buffer_bytes;
  Index chain_bytes;
  std::size_t workspace_bytes;  // With room to align them.

  /// For the number of stages, it gives the plan's output.
  QKERN_ISA_TAG [[nodiscard]] const TensorInfo& input_of(std::size_t stage) const {
    return stage == 0 ? input : planned[stage - 1].output;
  }
};

/// Runs the passes that are on a back end.
class SectionRunner {
 public:
  virtual Status run_section(const Pass& pass, const AnyConstView& in, const AnyView& out) const = 0;

 protected:
  ~SectionRunner() = default;
};

}  // namespace qkern::detail_abi

namespace qkern::detail_abi::inline QKERN_HOME {

/// Fills in a schedule that has only its input.
QKERN_ENTRY Status make_schedule(Schedule& schedule, const StageLink* last, const Context& context, Fusion fusion,
                                 PlanMemory& memory);

/// Checks the arguments, and runs the passes. With no `workspace`, it takes one from the heap.
QKERN_ENTRY Status run_schedule(const Schedule& schedule, const AnyConstView& in, const RunArguments& arguments,
                                const AnyView& out, const std::span<std::byte>* workspace);

/// For arguments that have passed their checks. With no `sections`, each section runs between host buffers.
QKERN_ENTRY Status run_passes(const Schedule& schedule, const AnyConstView& in, const RunArguments& arguments,
                              const AnyView& out, std::byte* workspace, const SectionRunner* sections);

QKERN_ENTRY void print_schedule(std::ostream& stream, const Schedule& schedule);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

inline constexpr Index workspace_alignment = 64;

/// That a tensor is the planned one, apart from its strides. How its codes are rounded is the plan's to say.
QKERN_NOINLINE inline bool check_as_planned(Checks& check, const char* name, const TensorInfo& given,
                                            const TensorInfo& planned) {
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

/// That a run has the arguments that the stages need, and no others.
QKERN_NOINLINE inline bool check_given(Checks& check, const Schedule& schedule, const RunArguments& arguments) {
  if (schedule.takes_frame != (arguments.frame != nullptr)) {
    return check.refuse({schedule.takes_frame
                             ? "in: the plan converts a YuvFrame, but is given a tensor"
                             : "in: a YuvFrame needs a plan that starts from its info(), with YuvToRgb"});
  }
  return schedule.takes_places == (arguments.places != nullptr) ||
         check.refuse({schedule.takes_places ? "the plan has a Regions stage, so it needs boxes or maps"
                                             : "boxes or maps are given, but the plan has no Regions stage"});
}

/// Has each stage check what only a run knows. `in` has the strides that the run is given.
QKERN_NOINLINE inline bool check_accepted(Checks& check, const Schedule& schedule, const TensorInfo& in,
                                          const RunArguments& arguments) {
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    const Status status = schedule.stages[i]->stage->accept(i == 0 ? in : schedule.input_of(i), arguments);
    if (!status.ok()) return check.refuse({status.message()}, status.code());
  }
  return true;
}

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

}  // namespace qkern::inline QKERN_ISA::detail
