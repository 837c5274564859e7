#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/color/color.hpp>
#include <qkern/kernels/color/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// For a plan, whose run has either a frame or a tensor.
QKERN_LAZY class PlannedYuvRows final : public YuvRows<Unused...> {
 public:
  PlannedYuvRows(const ImageAxes& out, const YuvToRgb& conversion, bool takes_frame, Target target)
      : YuvRows<Unused...>(out, conversion.matrix, target), format_(conversion.format), takes_frame_(takes_frame) {}

 private:
  [[nodiscard]] YuvImage frame_of(const RowInputs& inputs) const override {
    return takes_frame_ ? YuvImage(*inputs.arguments.frame) : YuvImage(inputs.image, format_);
  }

  YuvFormat format_;
  bool takes_frame_;
};

QKERN_LAZY class YuvStage final : public ImageStage<YuvToRgb> {
 public:
  using ImageStage::ImageStage;

  [[nodiscard]] Needs needs(const TensorInfo& in) const override {
    return stands_for_frame(in) ? Needs::Frame : Needs::Nothing;
  }

  void accept(const TensorInfo& in, const RunArguments& /*arguments*/, Status& status) const override {
    Checks check(name());
    if (!stands_for_frame(in)) check_yuv_strides(check, how(), in);
    status = check.status();
  }

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_yuv_to_rgb(erase<const std::byte>(in), nullptr, erase<std::byte>(out), how(), context);
  }

  Status run_with(const RunArguments& arguments, const StageInput& in, const AnyView& out,
                  const Context& context) const override {
    if (!stands_for_frame(in.info())) return run(in, out, context);
    return run_frame_to_rgb(*arguments.frame, erase<std::byte>(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Starts; }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& in, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<PlannedYuvRows<Unused...>>(ImageAxes::of(out.shape), how(), stands_for_frame(in),
                                                  source.target());
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const YuvToRgb& how, PlanMemory& memory) {
  return memory.make<YuvStage<>>(memory.make<YuvToRgb>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
