#pragma once

#include <qkern/engine/run_arguments.hpp>
#include <qkern/kernels/regions/descriptor.hpp>
#include <qkern/kernels/resize/checks.hpp>
#include <qkern/kernels/warp/checks.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Within this, an f32 holds every whole coordinate.
inline constexpr Index farthest_box_edge = Index{1} << 23;

/// The longest side of a box. A plan's workspace is made for it.
constexpr Index longest_box_side(const ImageAxes& in) {
  return clamped(2 * larger(in.width, in.height), 1024, 2 * farthest_box_edge);
}

constexpr Rect window_of(const ImageBox& box) {
  const ImageBox cut = Regions::rounded(box);
  const auto x = static_cast<Index>(cut.left);
  const auto y = static_cast<Index>(cut.top);
  return {x, y, static_cast<Index>(cut.right) - x, static_cast<Index>(cut.bottom) - y};
}

/// The resize of each box.
constexpr Resize resize_of(const Regions& regions) {
  return {regions.width, regions.height, regions.interpolation, true, regions.resampling};
}

/// Also gives the batch's shape.
inline bool check_regions(Checks& check, const Regions& regions, const TensorInfo& in, const TypeFacts& type,
                          Shape& batch) {
  Shape one;
  if (!check_channels_last(check, in) || !check_resize(check, resize_of(regions), in, type, one) ||
      !check_color(check, regions.color, in, type) || !check_extent(check, "count", regions.count)) {
    return false;
  }
  const ImageAxes image = ImageAxes::of(in.shape);
  if (image.images != 1) return check.refuse({"in: there must be one image, but the shape is ", in.shape});
  batch = {regions.count, regions.height, regions.width, image.channels};
  return check.shape("out", batch);
}

inline bool check_box(Checks& check, const ImageBox& box, std::size_t index, const ImageAxes& in) {
  const auto far_edge = static_cast<float>(farthest_box_edge);
  if (!(-far_edge <= box.left && box.left <= box.right && box.right <= far_edge && -far_edge <= box.top &&
        box.top <= box.bottom && box.bottom <= far_edge)) {
    return check.refuse(
        {"box ", index, " must have left <= right and top <= bottom, all within ", farthest_box_edge, " of 0"});
  }
  const Rect cut = window_of(box);
  return larger(cut.width, cut.height) <= longest_box_side(in) ||
         check.refuse({"box ", index, " is ", cut.width, " by ", cut.height,
                       ", but the longest side for this input is ", longest_box_side(in)});
}

inline bool check_places(Checks& check, const Places& places, const Regions& regions, const TensorInfo& in,
                         const TypeFacts& type) {
  const std::span<const ImageBox> boxes = places.boxes();
  const std::span<const PointMap> maps = places.maps();
  if (const Index count = std::ssize(boxes) + std::ssize(maps); count > regions.count) {
    return check.refuse({"there are ", count, " places, but count is ", regions.count});
  }
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (!check_box(check, boxes[i], i, ImageAxes::of(in.shape))) return false;
  }
  if (maps.empty()) return true;
  if (regions.interpolation != Interpolation::Bilinear) return check.refuse({"maps need interpolation to be Bilinear"});
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (!is_usable(maps[i])) return check.refuse({"map ", i, map_requirement});
  }
  return check_warped_type(check, type);
}

}  // namespace qkern::inline QKERN_ISA::detail
