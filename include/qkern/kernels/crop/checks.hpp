// A crop is a pad by negative amounts, so it has no reference or loops of its own.
#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/crop/descriptor.hpp>
#include <qkern/kernels/pad/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the cropped shape.
inline bool check_crop(Checks& check, const Crop& crop, const TensorInfo& in, Shape& cropped) {
  if (!check_image(check, in)) return false;
  if (looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape, ", or use pad with negative amounts, which crops any axes");
  }
  const ImageAxes image = ImageAxes::of(in.shape);
  const auto fits = [&](const char* start_name, Index start, const char* name, Index count, Index extent) {
    return (start >= 0 && count >= 0 && count <= extent - start) ||
           check.refuse({start_name, start, " and ", name, count, " do not lie within the image's ", name, extent});
  };
  cropped = ImageAxes{image.images, crop.height, crop.width, image.channels}.shape_like(in.shape);
  return fits("x ", crop.x, "width ", crop.width, image.width) &&
         fits("y ", crop.y, "height ", crop.height, image.height);
}

/// The negative pad that does a checked crop.
constexpr Pad as_pad(const Crop& crop, const Shape& shape) {
  const ImageAxes image = ImageAxes::of(shape);
  const ImageAxes after{0, crop.y + crop.height - image.height, crop.x + crop.width - image.width, 0};
  return {.before = ImageAxes{0, -crop.y, -crop.x, 0}.shape_like(shape), .after = after.shape_like(shape)};
}

}  // namespace qkern::inline QKERN_ISA::detail
