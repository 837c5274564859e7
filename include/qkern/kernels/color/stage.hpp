#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/color/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class YuvStage final : public ImageStage<YuvToRgb> {
 public:
  using ImageStage::ImageStage;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_yuv_to_rgb(erase<const std::byte>(in), nullptr, erase<std::byte>(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Makes; }

  [[nodiscard]] const RowMaker* row_maker(const TensorInfo& /*in*/, const TensorInfo& out, Target target,
                                          PlanMemory& memory) const override {
    return &memory.make<YuvRows<>>(out.shape, how(), target);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const YuvToRgb& how, PlanMemory& memory) {
  return memory.make<YuvStage<>>(memory.make<YuvToRgb>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
