#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/orient/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the output's shape.
inline bool check_orient(Checks& check, const Orient& orient, const TensorInfo& in, const TypeFacts& type,
                         Shape& turned) {
  if (orient.quarter_turns < -3 || orient.quarter_turns > 3) {
    return check.refuse({"quarter_turns must be from -3 to 3, or come from an EXIF orientation from 0 to 8"});
  }
  if (!check_channels_last(check, in) || !check_unpacked(check, type)) return false;
  const ImageAxes image = ImageAxes::of(in.shape);
  turned = turn_of(orient).swaps
               ? ImageAxes{image.images, image.width, image.height, image.channels}.shape_like(in.shape)
               : in.shape;
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
