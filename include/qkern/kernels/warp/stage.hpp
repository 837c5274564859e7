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

  /// A pixel that is computed in a tile's patch costs about six times one in a whole row. Even a tiny patch costs as
  /// much as one that has three quarters of the tile's pixels.
  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    const PointMap& map = how().map;
    const double patch_per_tile = slant_reach(map.xx, map.xy) * slant_reach(map.yx, map.yy);
    const double cost =
        6 * (patch_per_tile < 0.75 ? 0.75 : patch_per_tile) * as_real(how().width) * as_real(how().height);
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
