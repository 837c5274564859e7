#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/orient/driver.hpp>
#include <qkern/kernels/orient/orient.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Asks its source for turned rows. So the turn happens where the pixels are stored, and chroma is turned at its own
/// size.
QKERN_LAZY class TurnedRows final : public RowMaker {
 public:
  TurnedRows(const RowMaker& source, const ImageAxes& out, const Orientation& turn)
      : RowMaker(out, source), source_(source), turn_(turn) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    return source_.open({request.inputs, request.image, turn_.source_of(request.window, source_.extents()),
                         turn_.then(request.turn), request.may_hold_band || turn_.swaps},
                        arena);
  }

 private:
  const RowMaker& source_;
  Orientation turn_;
};

QKERN_LAZY class OrientStage final : public ImageStage<Orient> {
 public:
  using ImageStage::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_orient(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Turns; }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& /*in*/, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<TurnedRows<Unused...>>(source, ImageAxes::of(out.shape), turn_of(how()));
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Orient& how, PlanMemory& memory) {
  return memory.make<OrientStage<>>(memory.make<Orient>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
