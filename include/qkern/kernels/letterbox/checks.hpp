// Checks a letterbox, and works out where its picture goes.
#pragma once

#include <qkern/kernels/letterbox/descriptor.hpp>
#include <qkern/kernels/resize/checks.hpp>

#include <array>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the output's shape.
inline bool check_letterbox(Checks& check, const Letterbox& letterbox, const TensorInfo& in, const TypeFacts& type,
                            Shape& boxed) {
  if (looks_channels_first(in.shape)) return refuse_channels_first(check, in.shape, "");
  if (!check_resize(check, {letterbox.width, letterbox.height, letterbox.interpolation}, in, type, boxed)) return false;
  const Index channels = ImageAxes::of(in.shape).channels;
  if (channels > Index{Color::max_channels}) {
    return check.refuse({"in: there are ", channels, " channels, but color has ", Color::max_channels});
  }
  if (letterbox.color.is_level() && !(type.quantized && type.bits == 8)) {
    return check.refuse({"color must be given for an image of ", type.name, ", since its white is not known"});
  }
  const std::array values = {letterbox.color[0], letterbox.color[1], letterbox.color[2], letterbox.color[3]};
  return check.reals("", "color", {values.data(), to_size(channels)}, Sign::Any);
}

/// `extent * to / from`, rounded with ties to even, and at least 1.
constexpr Index scaled_extent(Index extent, Index to, Index from) {
  const Index whole = extent * to / from;
  const Index twice_rest = 2 * (extent * to % from);
  return larger(twice_rest + whole % 2 > from ? whole + 1 : whole, 1);
}

constexpr LetterboxGeometry geometry_of(const ImageAxes& in, const Letterbox& letterbox) {
  const bool fills_width = letterbox.width * in.height <= letterbox.height * in.width;
  const Index width = fills_width ? letterbox.width : scaled_extent(in.width, letterbox.height, in.height);
  const Index height = fills_width ? scaled_extent(in.height, letterbox.width, in.width) : letterbox.height;
  return {width, height, (letterbox.width - width) / 2, (letterbox.height - height) / 2, in.width, in.height};
}

}  // namespace qkern::inline QKERN_ISA::detail
