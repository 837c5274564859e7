// Checks a camera's frame, for a kernel or for a run of a plan.
#pragma once

#include <qkern/core/yuv_frame.hpp>
#include <qkern/engine/image_checks.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// One plane of a frame whose size and sampling are valid.
struct PlaneLayout {
  /// `which` is 0 for Y, 1 for U and 2 for V.
  PlaneLayout(const YuvFrame& frame, int which)
      : name(which == 0   ? "frame: y"
             : which == 1 ? "frame: u"
                          : "frame: v"),
        plane(which == 0   ? frame.y
              : which == 1 ? frame.u
                           : frame.v),
        size(frame.sampling == YuvSampling::Yuv420TenBit ? 2 : 1),
        width(which == 0 ? frame.width : (frame.width + 1) / 2),
        height(which == 0 || frame.sampling == YuvSampling::Yuv422 ? frame.height : (frame.height + 1) / 2),
        pixel_stride(plane.pixel_stride() != 0 ? plane.pixel_stride() : size) {}

  // These are for a plane that has passed its checks.

  [[nodiscard]] Index row_bytes() const { return (width - 1) * pixel_stride + size; }
  /// From the first sample to the last.
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {plane.data(), to_size((height - 1) * plane.row_stride() + row_bytes())};
  }
  [[nodiscard]] InputImage image() const {
    return {{1, height, width, 1}, plane.data(), size, {0, plane.row_stride() / size, pixel_stride / size, 1}};
  }

  const char* name;
  const YuvPlane& plane;
  Index size;  // Of a sample.
  Index width;
  Index height;
  Index pixel_stride;
};

inline bool check_plane(Checks& check, const PlaneLayout& layout) {
  constexpr Index longest_stride = Index{1} << 32;
  const YuvPlane& plane = layout.plane;
  if (layout.pixel_stride < layout.size || layout.pixel_stride > max_image_extent) {
    return check.refuse({layout.name, ": pixel_stride must be 0, or from ", layout.size, " to ", max_image_extent,
                         " bytes, but is ", layout.pixel_stride});
  }
  if (plane.size() == 0 || plane.data() == nullptr) return check.refuse({layout.name, ": the plane is null or empty"});
  if (plane.row_stride() < layout.row_bytes() || plane.row_stride() > longest_stride) {
    return check.refuse({layout.name, ": row_stride must be from a row's ", layout.row_bytes(), " bytes to ",
                         longest_stride, ", but is ", plane.row_stride()});
  }
  const Index needed = (layout.height - 1) * plane.row_stride() + layout.row_bytes();
  if (needed > plane.size()) {
    return check.refuse({layout.name, ": the buffer has ", plane.size(), " bytes, but the plane spans ", needed});
  }
  const auto address = reinterpret_cast<std::uintptr_t>(plane.data());
  if ((address | to_size(plane.row_stride() | layout.pixel_stride)) % to_size(layout.size) != 0) {
    return check.refuse({layout.name, ": the buffer and the strides must be aligned to the 2 bytes of a sample"});
  }
  return check.unwritten(layout.name, layout.bytes());
}

/// Call it after `check.output`.
QKERN_NOINLINE inline bool check_frame(Checks& check, const YuvFrame& frame) {
  if (frame.sampling > YuvSampling::Yuv420TenBit) return check.refuse({"frame: sampling is not a YuvSampling"});
  return check_extent(check, "frame: width", frame.width) && check_extent(check, "frame: height", frame.height) &&
         check_plane(check, {frame, 0}) && check_plane(check, {frame, 1}) && check_plane(check, {frame, 2});
}

}  // namespace qkern::inline QKERN_ISA::detail
