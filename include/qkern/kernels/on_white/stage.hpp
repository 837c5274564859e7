#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/on_white/descriptor.hpp>
#include <qkern/kernels/resize/reference.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

inline std::int32_t level_on_white(std::int32_t colour, std::int32_t alpha, const OnWhite& how) {
  if (!how.is_torchvision || alpha == 0) return premultiplied(colour, alpha) + 255 - alpha;
  const auto unit = [](std::int32_t x) { return rounded_product(static_cast<float>(x), 1.0f / 255); };
  return static_cast<std::int32_t>((rounded_product(unit(colour), unit(alpha)) + (1 - unit(alpha))) * 255.999f);
}

/// The bytes of the input's pixel are `step` apart.
QKERN_INLINE void lay_on_white(std::byte* out, const std::byte* in, Index step, OnWhite how) {
  const auto alpha = std::to_integer<std::int32_t>(in[3 * step]);
  QKERN_UNROLL
  for (Index c = 0; c < 3; ++c) {
    const auto colour = std::to_integer<std::int32_t>(in[c * step]);
    out[c] = static_cast<std::byte>(alpha == 255 ? colour : level_on_white(colour, alpha, how));
  }
}

class RowsOnWhite final : public RowMaker {
 public:
  RowsOnWhite(const RowMaker& source, const ImageAxes& out, const OnWhite& how)
      : RowMaker(out, source), source_(source), how_(how) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    const Rows rows = source_.open(request, arena);
    return {arena.keep(Reader(rows, how_, arena)), request.row_length() * pixel_bytes()};
  }

 private:
  class Reader final : public RowReader {
   public:
    Reader(const Rows& source, const OnWhite& how, Arena& arena)
        : source_(source), how_(how), room_(source.rooms(arena)) {}

    const std::byte* read(Index y, std::byte* room) override {
      const std::byte* const row = source_.read(y, room_);
      const OnWhite how = how_;  // A copy, which the stores cannot alias.
      for (Index x = 0, n = source_.row_bytes / 4; x < n; ++x) lay_on_white(room + 3 * x, row + 4 * x, 1, how);
      return room;
    }

   private:
    Rows source_;
    OnWhite how_;
    std::byte* room_;
  };

  const RowMaker& source_;
  OnWhite how_;
};

class OnWhiteStage final : public ImageStage<OnWhite> {
 public:
  using ImageStage::ImageStage;

  /// It is never the last stage, so its output is dense.
  Status run(const StageInput& in, const AnyView& out, const Context& /*context*/) const override {
    const InputImage from(erase<const std::byte>(in));
    const OutputImage to(erase<std::byte>(out));
    reference::for_each_pixel(to, [&](Index image, Index y, Index x) {
      lay_on_white(to.at(image, y, x), from.at(image, y, x), from.strides.channels, how());
    });
    return {};
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Makes; }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& /*in*/, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<RowsOnWhite>(source, ImageAxes::of(out.shape), how());
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const OnWhite& how, PlanMemory& memory) {
  return memory.make<OnWhiteStage>(memory.make<OnWhite>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
