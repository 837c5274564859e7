// The colour around the picture of a letterbox, a region or a warp.
#pragma once

#include <qkern/core/color.hpp>
#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/pad/reference.hpp>

#include <array>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_color(Checks& check, const Color& color, const TensorInfo& in, const TypeFacts& type) {
  const Index channels = ImageAxes::of(in.shape).channels;
  if (channels > Index{Color::max_channels}) {
    return check.refuse({"in: there are ", channels, " channels, but color has ", Color::max_channels});
  }
  if (color.is_level() && !(type.quantized && type.bits == 8)) {
    return check.refuse({"color must be given for an image of ", type.name, ", since its white is not known"});
  }
  const std::array values = {color[0], color[1], color[2], color[3]};
  return check.reals("", "color", {values.data(), to_size(channels)}, Sign::Any);
}

/// One channel of the colour, as `out` stores it.
inline ElementBytes border_element(const Color& color, Index channel, const Output& out) {
  const auto value = static_cast<double>(color[to_size(channel)]);
  const Fill fill = color.is_level() ? Fill::stored(static_cast<double>(out.type.lowest) + value) : Fill::real(value);
  return fill_element(fill, out, affine_at(out.info.quantization, 0));
}

inline PixelBytes border_pixel(const Color& color, const Output& out) {
  PixelBytes pixel{};
  for (Index c = 0; c < ImageAxes::of(out.info.shape).channels; ++c) {
    copy_element(pixel.data() + c * out.type.bytes, border_element(color, c, out).data(), out.type.bytes);
  }
  return pixel;
}

}  // namespace qkern::inline QKERN_ISA::detail
