// A letterbox is borders around a resize, so it has no reference or loops of its own.
#pragma once

#include <qkern/kernels/letterbox/checks.hpp>
#include <qkern/kernels/resize/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Sets each pixel of a rectangle, which may be empty.
inline void fill_pixels(const OutputImage& out, Index left, Index top, Index width, Index height,
                        const PixelBytes& pixel) {
  if (width == 0 || height == 0) return;
  const OutputImage part = out.part({left, top, width, height});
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
  const PixelBytes pixel = border_pixel(color, out);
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
  const InputImage from(in);
  const OutputImage to = OutputImage(out).part({picture.left, picture.top, picture.width, picture.height});
  resize_image(from, to, {from, to, in.info.type, in.type, resize_within(letterbox, to.width, to.height)},
               check.target(), context.executor);
  return picture;
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
