#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/resize/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the resized shape.
inline bool check_resize(Checks& check, const Resize& resize, const TensorInfo& in, const TypeFacts& type,
                         Shape& resized) {
  if (resize.interpolation > Interpolation::Nearest) return check.refuse({"interpolation is not an Interpolation"});
  if (!check_image(check, in) || !check_unpacked(check, type)) return false;
  if (!resize.is_channels_last && looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape,
                                 ", or view it as [N * C, H, W, 1]. If its channels are last, set is_channels_last");
  }
  if (resize.interpolation == Interpolation::Bilinear && !(type.quantized && type.bits == 8)) {
    return check.refuse({"in: bilinear interpolation needs 8-bit codes, but the type is ", type.name});
  }
  const auto extent = [&](const char* name, Index value) {
    return (value >= 1 && value <= max_image_extent) ||
           check.refuse({name, " must be from 1 to ", max_image_extent, ", but is ", value});
  };
  const ImageAxes image = ImageAxes::of(in.shape);
  resized = ImageAxes{image.images, resize.height, resize.width, image.channels}.shape_like(in.shape);
  return extent("in: width", image.width) && extent("in: height", image.height) && extent("width", resize.width) &&
         extent("height", resize.height) && check.shape("out", resized);
}

}  // namespace qkern::inline QKERN_ISA::detail
