#pragma once

#include <qkern/core/arrays.hpp>
#include <qkern/core/geometry.hpp>
#include <qkern/core/yuv_frame.hpp>

#include <cstdint>
#include <span>

namespace qkern {

/// Where the regions of a frame lie: either boxes to resize, or maps to warp by. It borrows them.
class Places {
 public:
  /// From a contiguous range of `ImageBox`.
  template <detail::ArrayOf<ImageBox> Range>
  QKERN_ISA_TAG constexpr Places(const Range& boxes) noexcept : boxes_(boxes) {}
  /// From a contiguous range of `PointMap`.
  template <detail::ArrayOf<PointMap> Range>
  QKERN_ISA_TAG constexpr Places(const Range& maps) noexcept : maps_(maps) {}

  /// The boxes, if that is what it holds.
  [[nodiscard]] constexpr const std::span<const ImageBox>& boxes() const noexcept { return boxes_; }
  /// The maps, if that is what it holds.
  [[nodiscard]] constexpr const std::span<const PointMap>& maps() const noexcept { return maps_; }

 private:
  std::span<const ImageBox> boxes_;
  std::span<const PointMap> maps_;
};

}  // namespace qkern

namespace qkern::detail_abi {

/// What a run of a plan may be given besides its tensors.
struct RunArguments {
  const YuvFrame* frame = nullptr;  // It stands in for the input.
  const Places* places = nullptr;
};

/// Which of those a stage needs.
enum class Needs : std::uint8_t { Nothing, Frame, Places };

}  // namespace qkern::detail_abi
