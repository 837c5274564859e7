#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/crop/driver.hpp>
#include <qkern/kernels/pad/pad.hpp>

#include <cstddef>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class CroppedRows final : public RowMaker {
 public:
  CroppedRows(const RowMaker& source, const ImageAxes& out, Index x, Index y)
      : RowMaker(out, source), source_(source), x_(x), y_(y) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    const Rect& asked = request.window;
    return source_.open(request.for_window({x_ + asked.x, y_ + asked.y, asked.width, asked.height}), arena);
  }

 private:
  const RowMaker& source_;
  Index x_;
  Index y_;
};

template <class Descriptor>
class EdgesStage final : public ImageStage<Descriptor> {
 public:
  using ImageStage<Descriptor>::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    if constexpr (std::is_same_v<Descriptor, Crop>) {
      return run_crop(movable(in), erase<std::byte>(out), this->how(), context);
    } else {
      return run_fitted(movable(in), scalar_sink(out), this->how(), context);
    }
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& out) const override {
    return fuse_pad(fuser, as_pad(this->how(), in.shape), in, out);
  }

  /// Only a stage that adds no border can be in a chain.
  [[nodiscard]] QKERN_COLD RowUse row_use(const TensorInfo& in) const override {
    const Pad pad = as_pad(this->how(), in.shape);
    for (int axis = 0; axis < in.shape.rank(); ++axis) {
      if (pad.before[axis] > 0 || pad.after[axis] > 0) return RowUse::None;
    }
    return RowUse::Passes;
  }

 private:
  [[nodiscard]] QKERN_COLD const RowMaker& rows_from(const RowMaker& source, const TensorInfo& in,
                                                     const TensorInfo& out, PlanMemory& memory) const override {
    const ImageAxes before = ImageAxes::of(as_pad(this->how(), in.shape).before);
    return memory.make<CroppedRows<>>(source, ImageAxes::of(out.shape), -before.width, -before.height);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Crop& how, PlanMemory& memory) {
  return memory.make<EdgesStage<Crop>>(memory.make<Crop>(how));
}

QKERN_ENTRY const Stage& stage_for(const CenterCrop& how, PlanMemory& memory) {
  return memory.make<EdgesStage<CenterCrop>>(memory.make<CenterCrop>(how));
}

QKERN_ENTRY const Stage& stage_for(const PadToMultiple& how, PlanMemory& memory) {
  return memory.make<EdgesStage<PadToMultiple>>(memory.make<PadToMultiple>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
