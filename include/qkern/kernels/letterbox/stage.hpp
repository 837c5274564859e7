#pragma once

#include <qkern/kernels/crop/checks.hpp>
#include <qkern/kernels/letterbox/driver.hpp>
#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/resize/resize.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// A resize in the chain, and then a pad.
QKERN_LAZY class LetterboxRows final : public ResizeRows<Unused...> {
 public:
  LetterboxRows(const TensorInfo& in, const TensorInfo& out, const Letterbox& how, const LetterboxGeometry& place,
                Target target, PlanMemory& memory)
      : ResizeRows<Unused...>(in, {place.width, place.height, how.interpolation, true}, target, memory),
        around_{-place.left, -place.top, how.width, how.height},
        color_(memory.array<ElementBytes>(ImageAxes::of(out.shape).channels)) {
    const AnyView described({}, out);
    for (Index c = 0; c < std::ssize(color_); ++c) {
      color_[to_size(c)] = fill_element(fill_of(how.color, c, facts_for(out.type)), scalar_sink(described),
                                        affine_at(out.quantization, 0));
    }
  }

  void fuse_rest(Fuser& fuser) const override {
    fuser.follow(this->shape().rank() - 1);
    add_pad(fuser, as_pad(around_, this->shape()), this->shape(), color_);
  }

 private:
  Crop around_;  // The output, as a rectangle that reaches beyond the picture's edges.
  std::span<ElementBytes> color_;
};

QKERN_LAZY class LetterboxStage final : public ImageStage<Letterbox> {
 public:
  using ImageStage::ImageStage;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_letterbox(erase<const std::byte>(in), scalar_sink(out), how(), context).status();
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::MakesThenFuses; }

  [[nodiscard]] const RowMaker* row_maker(const TensorInfo& in, const TensorInfo& out, Target target,
                                          PlanMemory& memory) const override {
    return &memory.make<LetterboxRows<>>(in, out, how(), geometry_of(ImageAxes::of(in.shape), how()), target, memory);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Letterbox& how, PlanMemory& memory) {
  return memory.make<LetterboxStage<>>(memory.make<Letterbox>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
