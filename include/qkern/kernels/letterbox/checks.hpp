// Checks a letterbox, and works out where its picture goes.
#pragma once

#include <qkern/kernels/letterbox/descriptor.hpp>
#include <qkern/kernels/pad/border_color.hpp>
#include <qkern/kernels/resize/checks.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The resize of the picture, to the given size.
constexpr Resize resize_within(const Letterbox& letterbox, Index width, Index height) {
  return {width, height, letterbox.interpolation, true, letterbox.resampling};
}

/// Also gives the output's shape.
inline bool check_letterbox(Checks& check, const Letterbox& letterbox, const TensorInfo& in, const TypeFacts& type,
                            Shape& boxed) {
  return check_channels_last(check, in) &&
         check_resize(check, resize_within(letterbox, letterbox.width, letterbox.height), in, type, boxed) &&
         check_color(check, letterbox.color, in, type);
}

/// As Ultralytics finds it, in f64, whose rounding can decide a tie. A picture has at least one pixel.
constexpr LetterboxGeometry geometry_of(const ImageAxes& in, const Letterbox& letterbox) {
  const double across = as_real(letterbox.width) / as_real(in.width);
  const double down = as_real(letterbox.height) / as_real(in.height);
  const auto scaled = [ratio = across < down ? across : down](Index extent) {
    return larger(round_to<Index>(rounded_product(as_real(extent), ratio), Ties::ToEven), 1);
  };
  const Index width = scaled(in.width);
  const Index height = scaled(in.height);
  return {width, height, (letterbox.width - width) / 2, (letterbox.height - height) / 2, in.width, in.height};
}

}  // namespace qkern::inline QKERN_ISA::detail
