#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/resize/driver.hpp>
#include <qkern/kernels/resize/resize.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// For a resize that has passed its checks.
QKERN_COLD inline ResizeRecipe recipe_for(const TensorInfo& in, const Resize& resize) {
  return {ImageAxes::of(in.shape), ImageAxes::of(output_info(in, resize)->shape), in.type, facts_for(in.type), resize};
}

QKERN_LAZY QKERN_COLD bool has_row_maker(const TensorInfo& in, const Resize& resize) {
  return ResizedRows<Unused...>::can_make(recipe_for(in, resize), ImageAxes::of(in.shape).channels);
}

QKERN_LAZY class ResizeStage final : public ImageStage<Resize> {
 public:
  using ImageStage::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_resize(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    return has_row_maker<Unused...>(in, how()) ? RowUse::Makes : RowUse::None;
  }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& in, const TensorInfo& /*out*/,
                                          PlanMemory& memory) const override {
    return memory.make<ResizedRows<Unused...>>(source, recipe_for(in, how()));
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Resize& how, PlanMemory& memory) {
  return memory.make<ResizeStage<>>(memory.make<Resize>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
