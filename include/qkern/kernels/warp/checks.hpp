#pragma once

#include <qkern/kernels/pad/border_color.hpp>
#include <qkern/kernels/warp/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Within these limits, no position in fixed point overflows.
constexpr bool is_usable(const PointMap& map) {
  const auto within = [](double value, double most) { return -most <= value && value <= most; };
  return within(map.xx, 0x1p14) && within(map.xy, 0x1p14) && within(map.yx, 0x1p14) && within(map.yy, 0x1p14) &&
         within(map.x0, 0x1p31) && within(map.y0, 0x1p31);
}
inline constexpr const char* map_requirement = " must be finite, with slopes within 2^14 and a start within 2^31";

inline bool check_warped_type(Checks& check, const TypeFacts& type) {
  return (type.quantized && type.bits == 8) ||
         check.refuse({"in: a warp needs 8-bit codes, but the type is ", type.name});
}

/// Also gives the output's shape.
inline bool check_warp(Checks& check, const Warp& warp, const TensorInfo& in, const TypeFacts& type, Shape& warped) {
  if (!check_channels_last(check, in) || !check_warped_type(check, type) || !check_color(check, warp.color, in, type)) {
    return false;
  }
  if (!is_usable(warp.map)) return check.refuse({"map", map_requirement});
  const ImageAxes image = ImageAxes::of(in.shape);
  warped = ImageAxes{image.images, warp.height, warp.width, image.channels}.shape_like(in.shape);
  return check_extent(check, "in: width", image.width) && check_extent(check, "in: height", image.height) &&
         check_extent(check, "width", warp.width) && check_extent(check, "height", warp.height) &&
         check.shape("out", warped);
}

}  // namespace qkern::inline QKERN_ISA::detail
