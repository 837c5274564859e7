#pragma once

#include <qkern/kernels/crop/checks.hpp>
#include <qkern/kernels/letterbox/driver.hpp>
#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/resize/resize.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// A resize in the chain, and then a pad.
QKERN_LAZY class LetterboxRows final : public ResizedRows<Unused...> {
 public:
  LetterboxRows(const RowMaker& source, const TensorInfo& in, const TensorInfo& out, const Letterbox& how,
                const LetterboxGeometry& place, PlanMemory& memory)
      : ResizedRows<Unused...>(source, recipe_for(in, resize_within(how, place.width, place.height))),
        shape_(this->extents().shape_like(in.shape)),
        around_{-place.left, -place.top, how.width, how.height},
        color_(memory.array<ElementBytes>(this->extents().channels)) {
    const AnyView described({}, out);
    for (Index c = 0; c < std::ssize(color_); ++c)
      color_[to_size(c)] = border_element(how.color, c, scalar_sink(described));
  }

  void fuse_rest(Fuser& fuser) const override {
    fuser.follow(shape_.rank() - 1);
    add_pad(fuser, as_pad(around_, shape_), shape_, color_);
  }

 private:
  Shape shape_;  // Of the picture.
  Crop around_;  // The output, as a rectangle that reaches beyond the picture's edges.
  std::span<ElementBytes> color_;
};

QKERN_LAZY class LetterboxStage final : public ImageStage<Letterbox> {
 public:
  using ImageStage::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_letterbox(erase<const std::byte>(in), scalar_sink(out), how(), context).status();
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    const LetterboxGeometry place = geometry_of(ImageAxes::of(in.shape), how());
    return has_row_maker<Unused...>(in, resize_within(how(), place.width, place.height)) ? RowUse::MakesThenFuses
                                                                                         : RowUse::None;
  }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& in, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<LetterboxRows<Unused...>>(source, in, out, how(), geometry_of(ImageAxes::of(in.shape), how()),
                                                 memory);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Letterbox& how, PlanMemory& memory) {
  return memory.make<LetterboxStage<>>(memory.make<Letterbox>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
