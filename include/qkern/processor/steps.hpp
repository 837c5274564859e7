// The steps that several families take, each read from a config.
#pragma once

#include <qkern/processor/batch.hpp>
#include <qkern/processor/config.hpp>
#include <qkern/processor/levels.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace qkern {

/// Which of the two implementations in transformers to match. They resize and round differently.
enum class ProcessorBackend : std::uint8_t {
  Torchvision,  ///< Its default.
  Pil,          ///< The one on Pillow and numpy, with which most older models were trained.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::processor {

/// All that a config comes to.
struct Recipe {
  Arranger arrange;
  Normalization normalization;
  bool converts_to_rgb;
};

/// Adds stages to a portion.
using Step = std::function<void(Portion&)>;

inline void no_step(Portion& /*portion*/) {}

inline std::vector<Portion> after(const Step& step, std::vector<Portion> portions) {
  for (Portion& portion : portions) step(portion);
  return portions;
}

/// Resizes as one library does, with one filter.
struct Resizer {
  Interpolation interpolation;
  Resampling resampling;

  void operator()(Portion& portion, const Size& size) const {
    if (size == portion.size()) return;
    if (std::min(size.height, size.width) < 1 || std::max(size.height, size.width) > most_side ||
        size.height * size.width > most_pixels) {
      throw Refusal("an image of " + portion.size().text() + " would be resized to " + size.text() +
                    ", but a side must be from 1 to " + std::to_string(most_side) + ", and the area up to " +
                    std::to_string(most_pixels));
    }
    const bool has_alpha = resampling.arithmetic == ResizeArithmetic::Pillow && portion.channels() == 4;
    portion << Resize{.width = size.width,
                      .height = size.height,
                      .interpolation = interpolation,
                      .is_channels_last = true,
                      .resampling = resampling,
                      .has_alpha = has_alpha};
  }
};

inline Resizer resizer_of(Config& config, ProcessorBackend backend) {
  const bool is_pil = backend == ProcessorBackend::Pil;
  Resampling rules = is_pil ? resampling::pillow : resampling::torchvision;
  if (!is_pil) rules.nearest = NearestRule::TorchExact;
  using enum Interpolation;
  if (!config.has("resample")) return {Bilinear, rules};
  constexpr std::array filters{Nearest, Lanczos, Bilinear, Bicubic, Area};  // By Pillow's numbers for them.
  const Index number = config.integer("resample", 0, 5);
  if (number == 5) throw Refusal("resample is 5, the Hamming filter, which is not supported");
  if (number == 4 && !is_pil) throw Refusal("resample is 4, the box filter, which only the pil back end has");
  return {filters[to_size(number)], rules};
}

inline Size size_by_edges(const Size& in, Index shortest, Index longest) {
  const Resize resize{.is_channels_last = true,
                      .shortest_edge = shortest,
                      .longest_edge = longest,
                      .edge_rounding = EdgeRounding::Transformers};
  const Shape shape = required(output_info({DataType::QAsymmU8, {in.height, in.width, 1}}, resize)).shape;
  return {shape[0], shape[1]};
}

/// The meaning that a size has in most families.
inline Size usual_size(const SizeSetting& size, const Size& in) {
  if (size.height > 0) return {size.height, size.width};
  if (size.max_height == 0) return size_by_edges(in, size.shortest_edge, size.longest_edge);
  const double scale =
      std::min(as_real(size.max_height) / as_real(in.height), as_real(size.max_width) / as_real(in.width));
  return {floor_of(as_real(in.height) * scale), floor_of(as_real(in.width) * scale)};
}

inline SizeSetting size_setting(Config& config) { return config.size("size", config.flag("default_to_square")); }

/// Resizes to `size_for(size of the portion)`.
template <class SizeFor>
Step resize_step(Config& config, ProcessorBackend backend, const SizeFor& size_for) {
  return
      [resize = resizer_of(config, backend), size_for](Portion& portion) { resize(portion, size_for(portion.size())); };
}

inline Step usual_resize(Config& config, ProcessorBackend backend, const SizeSetting& size) {
  if (size.longest_edge > 0 && size.shortest_edge == 0) throw Refusal("size needs a shortest_edge in this family");
  return resize_step(config, backend, [size](const Size& in) { return usual_size(size, in); });
}

inline Step usual_resize(Config& config, ProcessorBackend backend) {
  return config.flag("do_resize") ? usual_resize(config, backend, size_setting(config)) : no_step;
}

inline Size height_and_width(Config& config, const std::string& key) {
  const SizeSetting size = config.size(key);
  if (size.height == 0) throw Refusal(key + " must give a height and a width");
  return {size.height, size.width};
}

inline CenterCrop center_crop_to(const Size& size, ProcessorBackend backend) {
  return {size.width, size.height,
          backend == ProcessorBackend::Pil ? CenterRounding::TransformersPil : CenterRounding::Transformers};
}

inline Step usual_crop(Config& config, ProcessorBackend backend) {
  if (!config.flag("do_center_crop")) return no_step;
  return [crop = center_crop_to(height_and_width(config, "crop_size"), backend)](Portion& portion) { portion << crop; };
}

inline Padding usual_padding(Config& config, bool pads) {
  if (!pads || !config.has("pad_size")) return {pads};
  return {pads, height_and_width(config, "pad_size")};
}

/// Within these, every value of a table is finite.
inline constexpr double least_factor = 1e-9;
inline constexpr double most_factor = 1e9;

inline void read_statistics(Config& config, const std::string& mean, const std::string& stddev, Normalization& into) {
  into.normalizes = true;
  into.mean = config.reals(mean, -most_factor, most_factor);
  into.stddev = config.reals(stddev, least_factor, most_factor);
  if (into.mean.size() != into.stddev.size() && std::min(into.mean.size(), into.stddev.size()) > 1) {
    throw Refusal(mean + " and " + stddev + " must have as many values as each other");
  }
}

/// A family of transformers: they all convert and normalize alike.
inline Recipe recipe_of(Config& config, ProcessorBackend backend, Arranger arrange) {
  Normalization normalization{backend == ProcessorBackend::Pil ? LevelArithmetic::Pil : LevelArithmetic::Torchvision};
  if (config.flag("do_rescale")) normalization.factor = config.real("rescale_factor", least_factor, most_factor);
  if (config.flag("do_normalize")) read_statistics(config, "image_mean", "image_std", normalization);
  return {std::move(arrange), normalization, config.flag("do_convert_rgb")};
}

/// The plainest kind: each image is resized and cropped, and then they are stacked.
inline Arranger stacker(Step resize, Step crop, const Padding& padding) {
  return [resize = std::move(resize), crop = std::move(crop), padding](const Request& request) {
    return stacked(after(crop, after(resize, request.images)), padding, request);
  };
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
