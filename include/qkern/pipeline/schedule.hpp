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
  On,      ///< Neighbouring stages share a pass over memory where that is expected to be faster.
  Off,     ///< Each stage runs its own kernel.
  Always,  ///< They share one wherever they can. That needs the least workspace, but is slow if rows are short.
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
  Dims expected_strides;  // Of the input. They are not checked, and only the speed depends on them.
  std::span<const StageLink*> stages;
  std::span<PlannedStage> planned;
  std::span<AnyDecoding> decodings;  // Of each `input_of`. For the type of the plan's input, a run brings a better one.
  std::span<Pass> passes;
  Executor* executor;
  bool takes_frame;  // In place of an input tensor.
  bool takes_places;
  bool expects_sweep;          // Whether the passes suit places that cover much of the input.
  const Schedule* for_sweeps;  // The same stages in such passes, if those differ.

  // The workspace holds two buffers that the passes' results alternate between, and then the rows of the chains.
  std::array<Index, 2> buffer_bytes;
  Index chain_bytes;
  std::size_t workspace_bytes;  // With room to align them.

  /// Enough for any run.
  QKERN_ISA_TAG [[nodiscard]] std::size_t most_workspace_bytes() const {
    const std::size_t other = for_sweeps != nullptr ? for_sweeps->workspace_bytes : 0;
    return other > workspace_bytes ? other : workspace_bytes;
  }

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

/// Checks the arguments, and runs the passes. With no `workspace`, it takes one from the heap. With
/// `FromFrame`, the input is the frame that the arguments must hold. Without it, they must hold none.
template <bool FromFrame>
Status run_schedule(const Schedule& schedule, const StageInput& in, const RunArguments& arguments, const AnyView& out,
                    const std::span<std::byte>* workspace);

/// For arguments that have passed their checks. With no `sections`, each section runs between host buffers.
QKERN_ENTRY Status run_passes(const Schedule& schedule, const StageInput& in, const RunArguments& arguments,
                              const AnyView& out, std::byte* workspace, const SectionRunner* sections);

QKERN_ENTRY void print_schedule(std::ostream& stream, const Schedule& schedule);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

inline constexpr Index workspace_alignment = 64;

}  // namespace qkern::inline QKERN_ISA::detail
