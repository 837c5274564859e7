#pragma once

#include <qkern/kernels/letterbox/descriptor.hpp>
#include <qkern/kernels/pad/reference.hpp>
#include <qkern/kernels/resize/resize.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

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

/// What one channel of the borders holds.
constexpr Fill fill_of(const Color& color, Index channel, const TypeFacts& type) {
  const auto value = static_cast<double>(color[to_size(channel)]);
  return color.is_level() ? Fill::stored(static_cast<double>(type.lowest) + value) : Fill::real(value);
}

/// `extent * to / from`, rounded with ties to even, and at least 1.
constexpr Index scaled_extent(Index extent, Index to, Index from) {
  const Index whole = extent * to / from;
  const Index twice_rest = 2 * (extent * to % from);
  return std::max<Index>(twice_rest + whole % 2 > from ? whole + 1 : whole, 1);
}

constexpr LetterboxGeometry geometry_of(const ImageAxes& in, const Letterbox& letterbox) {
  const bool fills_width = letterbox.width * in.height <= letterbox.height * in.width;
  const Index width = fills_width ? letterbox.width : scaled_extent(in.width, letterbox.height, in.height);
  const Index height = fills_width ? scaled_extent(in.height, letterbox.width, in.width) : letterbox.height;
  return {width, height, (letterbox.width - width) / 2, (letterbox.height - height) / 2, in.width, in.height};
}

/// A dense pixel of up to four channels of any type.
using PixelBytes = std::array<std::byte, 4 * sizeof(ElementBytes)>;

/// Sets each pixel of a rectangle, which may be empty.
inline void fill_pixels(const OutputImage& out, Index left, Index top, Index width, Index height,
                        const PixelBytes& pixel) {
  if (width == 0 || height == 0) return;
  const OutputImage part = out.part(left, top, width, height);
  const Index size = out.element_bytes;
  for (Index image = 0; image < part.images; ++image) {
    for (Index y = 0; y < height; ++y) {
      if (y > 0 && part.has_dense_rows()) {
        copy_bytes(part.at(image, y), part.at(image, 0), width * part.channels * size);
        continue;
      }
      for (Index c = 0; c < part.channels; ++c) {
        copy_run(size, width, part.at(image, y, 0, c), part.strides.width, pixel.data() + c * size, 0);
      }
    }
  }
}

inline void fill_borders(const Output& out, const LetterboxGeometry& picture, const Color& color) {
  const OutputImage image(out);
  PixelBytes pixel{};
  for (Index c = 0; c < image.channels; ++c) {
    const ElementBytes element = fill_element(fill_of(color, c, out.type), out, affine_at(out.info.quantization, 0));
    copy_element(pixel.data() + c * out.type.bytes, element.data(), out.type.bytes);
  }
  const Index right = picture.left + picture.width;
  const Index bottom = picture.top + picture.height;
  fill_pixels(image, 0, 0, image.width, picture.top, pixel);
  fill_pixels(image, 0, picture.top, picture.left, picture.height, pixel);
  fill_pixels(image, right, picture.top, image.width - right, picture.height, pixel);
  fill_pixels(image, 0, bottom, image.width, image.height - bottom, pixel);
}

template <class Targets = SimdTargets>
Result<LetterboxGeometry> run_letterbox(const Tensor<const std::byte>& in, const Output& out,
                                        const Letterbox& letterbox, const Context& context) {
  Checks check("letterbox");
  Shape boxed;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_letterbox(check, letterbox, in.info, in.type, boxed) || !check_same_codes(check, in, out, boxed)) {
    return check.status();
  }
  const LetterboxGeometry picture = geometry_of(ImageAxes::of(in.info.shape), letterbox);
  if (check.nothing_to_write()) return picture;
  fill_borders(out, picture, letterbox.color);
  resize_image<Targets>(InputImage(in), OutputImage(out).part(picture.left, picture.top, picture.width, picture.height),
                        letterbox.interpolation, in.type, check.target(), context.executor);
  return picture;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Resizes an HWC or NHWC image to fit the output with its proportions kept, and centres it between borders.
template <TensorView In, TensorView Out>
Result<LetterboxGeometry> letterbox(const In& in, const Out& out, const Letterbox& letterbox,
                                    const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::letterbox: the input and the output must have the same DataType");
  return detail::run_letterbox(detail::erase<const std::byte>(in), detail::sink(out, rounding::onnx), letterbox,
                               context);
}

/// What `letterbox` returns for an input like `in`.
inline Result<LetterboxGeometry> letterbox_geometry(const TensorInfo& in, const Letterbox& letterbox) noexcept {
  detail::Checks check("letterbox");
  Shape boxed;
  if (!detail::check_letterbox(check, letterbox, in, detail::facts_for(in.type), boxed)) return check.status();
  return detail::geometry_of(detail::ImageAxes::of(in.shape), letterbox);
}

/// The dense tensor that `letterbox` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Letterbox& letterbox) noexcept {
  detail::Checks check("letterbox");
  Shape boxed;
  if (!detail::check_letterbox(check, letterbox, in, detail::facts_for(in.type), boxed)) return check.status();
  return detail::with_same_codes(in, boxed);
}

}  // namespace qkern::inline QKERN_ISA
