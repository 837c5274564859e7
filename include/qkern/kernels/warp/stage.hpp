#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/warp/driver.hpp>
#include <qkern/kernels/warp/warp.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class WarpStage final : public ImageStage<Warp> {
 public:
  using ImageStage::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_warp(erase<const std::byte>(in), scalar_sink(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    const double cost = roaming_cost(how().map, how().width, how().height);
    const ImageAxes source = ImageAxes::of(in.shape);
    return cost > as_real(source.width) * as_real(source.height) ? RowUse::Sweeps : RowUse::Roams;
  }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& /*in*/, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    const WarpRecipe recipe = warp_recipe(how().map, how().color, scalar_sink(AnyView({}, out)));
    return memory.make<WarpedRows<Unused...>>(source, ImageAxes::of(out.shape), recipe);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Warp& how, PlanMemory& memory) {
  return memory.make<WarpStage<>>(memory.make<Warp>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
