// The stage that makes RGB of RGBA as transformers does, by laying the image on white.
#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/resize/reference.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::processor {

/// For an HWC image of four 8-bit channels.
struct OnWhite {
  static constexpr const char* kernel = "on_white";

  bool is_torchvision;  // That works in f32, and rounds down. Pillow and numpy round to nearest.

  /// The bytes of a pixel in the input are `step` apart.
  void make_pixel(std::byte* out, const std::byte* in, Index step) const {
    const auto alpha = std::to_integer<std::int32_t>(in[3 * step]);
    for (Index c = 0; c < 3; ++c) {
      out[c] = alpha == 255 ? in[c * step]
                            : static_cast<std::byte>(level(std::to_integer<std::int32_t>(in[c * step]), alpha));
    }
  }

  [[nodiscard]] std::int32_t level(std::int32_t colour, std::int32_t alpha) const {
    if (!is_torchvision || alpha == 0) return premultiplied(colour, alpha) + 255 - alpha;
    const auto unit = [](std::int32_t x) { return rounded_product(static_cast<float>(x), 1.0f / 255); };
    return static_cast<std::int32_t>((rounded_product(unit(colour), unit(alpha)) + (1 - unit(alpha))) * 255.999f);
  }
};

inline Result<TensorInfo> output_info(const TensorInfo& in, const OnWhite& /*how*/) {
  return TensorInfo{in.type, {in.shape[0], in.shape[1], 3}, in.quantization};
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
      for (Index x = 0, n = source_.row_bytes / 4; x < n; ++x) how.make_pixel(room + 3 * x, row + 4 * x, 1);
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
  Status run(const AnyConstView& in, const AnyView& out, const Context& /*context*/) const override {
    const InputImage from(erase<const std::byte>(in));
    const OutputImage to(erase<std::byte>(out));
    reference::for_each_pixel(to, [&](Index image, Index y, Index x) {
      how().make_pixel(to.at(image, y, x), from.at(image, y, x), from.strides.channels);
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

inline const Stage& stage_for(const OnWhite& how, PlanMemory& memory) {
  return memory.make<OnWhiteStage>(memory.make<OnWhite>(how));
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
