#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/regions/driver.hpp>
#include <qkern/kernels/regions/regions.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class RegionsStage final : public ImageStage<Regions> {
 public:
  using ImageStage::ImageStage;

  [[nodiscard]] Needs needs(const TensorInfo& /*in*/) const override { return Needs::Places; }

  void accept(const TensorInfo& in, const RunArguments& arguments, Status& status) const override {
    Checks check(name());
    check_places(check, *arguments.places, how(), in, facts_for(in.type));
    status = check.status();
  }

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    const Places none = std::span<const ImageBox>();
    return run_with({nullptr, &none}, in, out, context);
  }

  Status run_with(const RunArguments& arguments, const StageInput& in, const AnyView& out,
                  const Context& context) const override {
    return run_regions(erase<const std::byte>(in), *arguments.places, scalar_sink(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    const RegionsRecipe recipe = recipe_for(*output_info(in, how()));
    return RegionRows<Unused...>::can_make(recipe, ImageAxes::of(in.shape)) ? RowUse::Roams : RowUse::None;
  }

  [[nodiscard]] bool sweeps(const TensorInfo& in, const Places& places) const override {
    const ImageAxes source = ImageAxes::of(in.shape);
    double cost = 0;
    for (const PointMap& map : places.maps()) cost += roaming_cost(map, how().width, how().height);
    for (const ImageBox& box : places.boxes()) cost += cost_of(window_of(box), source);
    return cost > as_real(source.width) * as_real(source.height);
  }

 private:
  /// As `roaming_cost`, for a box. Starting and ending a row cost about as much as a chunk of pixels.
  [[nodiscard]] double cost_of(const Rect& box, const ImageAxes& source) const {
    const Index width = lesser(box.x + box.width, source.width) - larger(box.x, 0);
    Index rows = lesser(box.y + box.height, source.height) - larger(box.y, 0);
    const bool blends =
        how().interpolation == Interpolation::Bilinear && how().resampling.arithmetic == ResizeArithmetic::OpenCv;
    if (blends || how().interpolation == Interpolation::Nearest) rows = lesser(rows, (blends ? 2 : 1) * how().height);
    return width > 0 && rows > 0 ? as_real(width + chunk) * as_real(rows) : 0;
  }

  [[nodiscard]] RegionsRecipe recipe_for(const TensorInfo& out) const { return {how(), scalar_sink(AnyView({}, out))}; }

  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& /*in*/, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<RegionRows<Unused...>>(source, recipe_for(out));
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Regions& how, PlanMemory& memory) {
  return memory.make<RegionsStage<>>(memory.make<Regions>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
