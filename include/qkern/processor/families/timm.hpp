// timm's transform for evaluation. It runs on Pillow, under either back end.
#pragma once

#include <qkern/processor/steps.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::processor {

enum class CropMode : std::uint8_t { Center, Squash, Border };

/// The size to which an image is resized, before it is cropped. `aim` is the crop's size over `crop_pct`.
inline Size timm_size(const Size& in, const Size& aim, CropMode mode) {
  if (mode == CropMode::Squash) return aim;
  if (mode == CropMode::Center && aim.height == aim.width) return size_by_edges(in, aim.height, 0);
  const double down = as_real(in.height) / as_real(aim.height);
  const double across = as_real(in.width) / as_real(aim.width);
  const double ratio = mode == CropMode::Border ? std::max(down, across) : std::min(down, across);
  const auto scaled = [ratio](Index side) { return round_to<Index>(as_real(side) / ratio, Ties::ToEven); };
  return {scaled(in.height), scaled(in.width)};
}

/// A centre crop whose border has the mean's colour. A warp by whole pixels copies them exactly.
inline void crop_on_mean(Portion& portion, const Size& size, const Normalization& normalization) {
  portion << CenterCrop{std::min(size.width, portion.size().width), std::min(size.height, portion.size().height)};
  if (portion.size() == size) return;
  portion.spread_grey(normalization.channels());
  const Index left = (size.width - portion.size().width) / 2;
  const Index top = (size.height - portion.size().height) / 2;
  const auto level = [&](std::size_t channel) {
    const double mean = normalization.mean[std::min(channel, normalization.mean.size() - 1)];
    return static_cast<float>(clamped(round_to<Index>(255 * mean, Ties::ToEven), 0, 255));
  };
  const PointMap shift{1, 0, -as_real(left), 0, 1, -as_real(top)};
  portion << Warp{size.width, size.height, shift, {level(0), level(1), level(2), level(3)}};
}

inline Recipe read_timm(Config& config, ProcessorBackend /*backend*/) {
  using enum Interpolation;
  constexpr std::array filters{Nearest, Bilinear, Bicubic, Lanczos, Area};
  const Resizer resize{filters[config.choice("interpolation", {"nearest", "bilinear", "bicubic", "lanczos", "box"})],
                       resampling::pillow};
  const auto mode = static_cast<CropMode>(config.choice("crop_mode", {"center", "squash", "border"}));
  const Size size = height_and_width(config, "input_size");
  const double share = config.real("crop_pct", 0.01, 100);
  const Size aim{floor_of(as_real(size.height) / share), floor_of(as_real(size.width) / share)};
  if (std::min(aim.height, aim.width) == 0) throw Refusal("crop_pct leaves no pixel of the input_size");
  Normalization normalization{LevelArithmetic::Timm};
  read_statistics(config, "mean", "std", normalization);

  const Step fit = [=](Portion& portion) { resize(portion, timm_size(portion.size(), aim, mode)); };
  const Step crop = [=](Portion& portion) {
    if (mode == CropMode::Border) return crop_on_mean(portion, size, normalization);
    portion << CenterCrop{size.width, size.height};
  };
  return {stacker(fit, crop, {}), normalization, false};
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
