#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/pad/driver.hpp>
#include <qkern/kernels/pad/pad.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// One axis of a pad, for a fused pass.
class PadMap final : public AxisMap {
 public:
  explicit PadMap(const PadAxis& axis) : axis_(axis) {}

  [[nodiscard]] AxisRun run_at(Index index) const override {
    const Index end_of_kept = axis_.before + axis_.kept;
    if (axis_.before <= index && index < end_of_kept) return {end_of_kept - index, axis_.source(index)};
    if (axis_.mode != PadMode::Constant) return {1, axis_.source(index)};
    return {(index < axis_.before ? axis_.before : axis_.padded_extent()) - index, AxisRun::border};
  }

 private:
  PadAxis axis_;
};

QKERN_COLD inline bool is_padded(const Pad& pad, const Shape& shape, int axis) {
  const PadAxis along = PadAxis::of(pad, shape, axis);
  return along.kept != shape[axis] || along.kept != along.padded_extent();
}

/// Adds a pad's addressing to a pass, and its border.
QKERN_COLD inline void add_pad(Fuser& fuser, const Pad& pad, const Shape& shape, std::span<const ElementBytes> border) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const PadAxis along = PadAxis::of(pad, shape, axis);
    if (is_padded(pad, shape, axis)) fuser.remap_axis(axis, along.padded_extent(), PadMap(along));
  }
  fuser.add_border(border);
}

QKERN_LAZY QKERN_COLD bool fuse_pad(Fuser& fuser, const Pad& pad, const TensorInfo& in, const TensorInfo& out) {
  if (fuser.is_reshaped()) return false;
  for (int axis = 0; axis < in.shape.rank(); ++axis) {
    // A border that copies takes a place in a map for each index, and so does each channel of a padded channel axis.
    const PadAxis along = PadAxis::of(pad, in.shape, axis);
    const bool is_listed = pad.mode != PadMode::Constant || fuser.is_followed(axis);
    if (is_listed && along.before + along.after > most_table_entries) return false;
  }
  const int axis = quantized_axis(in);
  const bool varies = pad.mode == PadMode::Constant && driver::fill_varies(pad.fill, out);
  // Moving codes along their quantized axis may requantize them.
  if ((axis >= 0 && is_padded(pad, in.shape, axis)) || !fuser.follow(varies ? axis : -1)) return false;

  const AnyView described({}, out);
  const std::span<ElementBytes> border = fuser.memory().array<ElementBytes>(varies ? out.shape[axis] : 1);
  for (Index c = 0; c < std::ssize(border); ++c) {
    border[to_size(c)] = fill_element(pad.fill, scalar_sink(described), affine_at(out.quantization, c));
  }
  add_pad(fuser, pad, in.shape, border);
  return true;
}

QKERN_LAZY class PadStage final : public StageOf<Pad> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_pad<true>(source(in), scalar_sink(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& out) const override {
    return fuse_pad(fuser, how(), in, out);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    return yields(check, output_info(in, how()), in, out);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Pad& how, PlanMemory& memory) {
  return memory.make<PadStage<>>(memory.make<Pad>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
