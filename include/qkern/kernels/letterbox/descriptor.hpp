#pragma once

#include <qkern/core/color.hpp>
#include <qkern/kernels/resize/descriptor.hpp>

namespace qkern {

/// Describes `letterbox`.
struct Letterbox {
  static constexpr const char* kernel = "letterbox";  ///< Its name in messages and plans.

  Index width = 0;              ///< Of the output, borders included.
  Index height = 0;             ///< Of the output, borders included.
  Color color = Color::grey();  ///< Of the borders. Only an image of 8-bit codes can take the default.
  Interpolation interpolation = Interpolation::Bilinear;  ///< The filter that resizes the picture.
  Resampling resampling = resampling::opencv;  ///< Whose rules it follows. YOLO models are trained with OpenCV's.
};

/// Where `letterbox` puts the picture. In its coordinates, pixel i covers i to i + 1.
struct LetterboxGeometry {
  using Point = ImagePoint;  ///< A position.
  using Box = ImageBox;      ///< A rectangle.

  Index width = 0;          ///< Of the resized picture.
  Index height = 0;         ///< Of the resized picture.
  Index left = 0;           ///< The columns of border before it.
  Index top = 0;            ///< The rows of border above it.
  Index source_width = 0;   ///< Of the input.
  Index source_height = 0;  ///< Of the input.

  /// Maps a point of the output to the input. One in a border lands outside the input.
  QKERN_ISA_TAG [[nodiscard]] constexpr Point source_point(Point point) const noexcept {
    return {map(point.x, left, width, source_width), map(point.y, top, height, source_height)};
  }

  /// Maps a box of the output to the input, and clips it to the input.
  QKERN_ISA_TAG [[nodiscard]] constexpr Box source_box(const Box& box) const noexcept {
    const Point first = source_point({box.left, box.top});
    const Point last = source_point({box.right, box.bottom});
    return {clip(first.x, source_width), clip(first.y, source_height), clip(last.x, source_width),
            clip(last.y, source_height)};
  }

  /// `source_point` as a map, which can be joined to those of earlier stages.
  QKERN_ISA_TAG [[nodiscard]] constexpr PointMap source_map() const noexcept {
    const double across = static_cast<double>(source_width) / static_cast<double>(width);
    const double down = static_cast<double>(source_height) / static_cast<double>(height);
    return {across, 0, -static_cast<double>(left) * across, 0, down, -static_cast<double>(top) * down};
  }

 private:
  QKERN_ISA_TAG static constexpr float map(float at, Index border, Index extent, Index source_extent) noexcept {
    const double inside = static_cast<double>(at) - static_cast<double>(border);
    return static_cast<float>(inside * static_cast<double>(source_extent) / static_cast<double>(extent));
  }

  QKERN_ISA_TAG static constexpr float clip(float at, Index extent) noexcept {
    const auto end = static_cast<float>(extent);
    return at < 0 ? 0 : (at > end ? end : at);
  }
};

}  // namespace qkern
