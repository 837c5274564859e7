// A letterbox is borders around a resize, so it has no reference or loops of its own.
#pragma once

#include <qkern/kernels/letterbox/checks.hpp>
#include <qkern/kernels/pad/reference.hpp>
#include <qkern/kernels/resize/driver.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// What one channel of the borders holds.
constexpr Fill fill_of(const Color& color, Index channel, const TypeFacts& type) {
  const auto value = static_cast<double>(color[to_size(channel)]);
  return color.is_level() ? Fill::stored(static_cast<double>(type.lowest) + value) : Fill::real(value);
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

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Result<LetterboxGeometry> run_letterbox(const Tensor<const std::byte>& in, const Output& out,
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
  resize_image(InputImage(in), OutputImage(out).part(picture.left, picture.top, picture.width, picture.height),
               letterbox.interpolation, in.type, check.target(), context.executor);
  return picture;
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
