// What a kernel tells the planner. To be a stage, a descriptor needs one function, which argument-dependent lookup
// finds: `const Stage& stage_for(const Descriptor&, PlanMemory&)`. It copies the descriptor's arrays into that memory.
#pragma once

#include <qkern/engine/backend.hpp>
#include <qkern/engine/plan_memory.hpp>
#include <qkern/engine/real_map.hpp>
#include <qkern/engine/run_arguments.hpp>
#include <qkern/engine/stage_input.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::detail_abi {

/// Consecutive indices of an axis that read consecutive indices of a stage's input, or else hold the latest border.
struct AxisRun {
  static constexpr Index border = -1;

  Index length;
  Index source;  // Of the first index, or `border`.
};

/// Where each index along an axis of a stage's output comes from.
class AxisMap {
 public:
  /// A run that starts at `index`.
  [[nodiscard]] virtual AxisRun run_at(Index index) const = 0;

 protected:
  ~AxisMap() = default;
};

/// A fused pass while it is being built. Axes are those of the tensor that the stages so far have made.
/// A call that returns false has changed nothing.
class Fuser {
 public:
  [[nodiscard]] virtual Target target() const = 0;
  [[nodiscard]] virtual PlanMemory& memory() = 0;

  /// Makes an axis the one that per-channel values follow. A pass has only one. An axis of -1 asks for nothing.
  virtual bool follow(int axis) = 0;
  [[nodiscard]] virtual bool is_followed(int axis) const = 0;

  /// Axis i of the result is axis `order[i]`.
  virtual bool reorder_axes(const Dims& order) = 0;
  /// Groups the same positions into other axes. From then on, `is_reshaped`.
  virtual bool reshape(const Shape& shape) = 0;
  /// If so, the axes can still be reordered, but not remapped.
  [[nodiscard]] virtual bool is_reshaped() const = 0;
  /// Gives an axis a new extent. If the map has a border, call `add_border` once every axis that has it is remapped.
  virtual void remap_axis(int axis, Index extent, const AxisMap& map) = 0;
  /// The border's stored element: one for all, or one for each index of the followed axis.
  virtual void add_border(std::span<const ElementBytes> elements) = 0;

  /// Decodes `in`, and applies the map. The result is f32.
  virtual bool map_reals(const TensorInfo& in, const RealMap& map) = 0;
  /// Replaces unsigned 8-bit codes with f32 from a table, which has 256 values for each index of the axis.
  virtual bool look_up(int axis, std::span<const float> table) = 0;
  /// Decodes `in`, and encodes that as `out`, whose buffer is not used.
  virtual bool convert(const TensorInfo& in, const Sink& out) = 0;

 protected:
  ~Fuser() = default;
};

/// A `RowMaker`, whose own name depends on the compiler's flags.
struct AnyRowMaker {};

/// How a stage can join the chain of row makers that may start a fused pass. A chain is *light* while each of its
/// pixels costs the same wherever it lies, and whichever way its rows run. Stored pixels are, and resized ones are not.
enum class RowUse : std::uint8_t {
  None,
  Passes,          // As a crop: it keeps a chain light, but `fuse` is better unless a later stage needs the chain.
  Starts,          // As a colour conversion: it must come first, and the chain is then light.
  Turns,           // As a turn: it needs a light chain, and keeps it so.
  Roams,           // As a warp: it reads small windows here and there, so it needs a light chain, and ends that.
  Sweeps,          // As a large warp: it roams over so much that its input is best computed once, and stored.
  Makes,           // As a resize: it follows any chain.
  MakesThenFuses,  // As a letterbox: the same, and it ends the chain with its maker's `fuse_rest`.
};

/// One kernel with its descriptor. It never changes. All but `infer` get tensors that `infer` has accepted.
class Stage {
 public:
  [[nodiscard]] virtual const char* name() const = 0;
  /// The dense tensor that the stage makes of a valid `in`, or why it cannot. New parameter arrays go into `memory`.
  [[nodiscard]] virtual Result<TensorInfo> infer(const TensorInfo& in, PlanMemory& memory) const = 0;
  /// Runs the stage by itself.
  virtual Status run(const StageInput& in, const AnyView& out, const Context& context) const = 0;
  /// The stage as a back end sees it. It borrows this object and both arguments.
  [[nodiscard]] virtual Operation operation(const TensorInfo& in, const TensorInfo& out) const = 0;

  /// Whether its input may be of a block type.
  [[nodiscard]] virtual bool reads_blocks() const { return false; }
  /// How to decode its output, if that is of a type which the stage chooses, and neither f32 nor unsigned bytes.
  [[nodiscard]] virtual const AnyDecoding* output_decoding() const { return nullptr; }

  /// Adds the stage to a pass, or returns false and changes nothing. Neither tensor is empty, packed or in blocks.
  virtual bool fuse(Fuser& /*fuser*/, const TensorInfo& /*in*/, const TensorInfo& /*out*/) const { return false; }

  /// For a SIMD target.
  [[nodiscard]] virtual RowUse row_use(const TensorInfo& /*in*/) const { return RowUse::None; }
  /// For a stage whose `row_use` is not `None`. `source` makes its input, or is null if that lies in memory.
  [[nodiscard]] virtual const AnyRowMaker* row_maker(const AnyRowMaker* /*source*/, const TensorInfo& /*in*/,
                                                     const TensorInfo& /*out*/, Target /*target*/,
                                                     PlanMemory& /*memory*/) const {
    return nullptr;
  }

  [[nodiscard]] virtual Needs needs(const TensorInfo& /*in*/) const { return Needs::Nothing; }
  /// For a stage that `Roams` as the run's places say: whether these places make it `Sweeps` instead.
  [[nodiscard]] virtual bool sweeps(const TensorInfo& /*in*/, const Places& /*places*/) const { return false; }
  /// Checks what only a run knows, before any stage writes: the strides of `in`, and the argument that it `needs`.
  /// A refusal goes to `status`, since files with different flags share this body, and so it must make nothing.
  virtual void accept(const TensorInfo& /*in*/, const RunArguments& /*arguments*/, Status& /*status*/) const {}
  /// `run`, for a stage that may need an argument.
  virtual Status run_with(const RunArguments& /*arguments*/, const StageInput& in, const AnyView& out,
                          const Context& context) const {
    return run(in, out, context);
  }

 protected:
  ~Stage() = default;
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

/// A stage that would need a longer table to be fused runs by itself instead. This keeps planning quick and small.
inline constexpr Index most_table_entries = Index{1} << 16;

}  // namespace qkern::inline QKERN_ISA::detail
