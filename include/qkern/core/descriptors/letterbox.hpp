#pragma once

#include <qkern/core/descriptors/resize.hpp>

#include <array>

namespace qkern {

/// Describes `letterbox`.
struct Letterbox {
  Index width = 0;                                        ///< Of the output, borders included.
  Index height = 0;                                       ///< Of the output, borders included.
  std::array<float, 4> color = {114, 114, 114, 114};      ///< Of the borders: a real value, not a code, per channel.
  Interpolation interpolation = Interpolation::Bilinear;  ///< How the picture is resized.
};

/// Where `letterbox` puts the picture. In its coordinates, pixel i covers i to i + 1.
struct LetterboxGeometry {
  /// A position in an image.
  struct Point {
    float x = 0;  ///< From the left edge.
    float y = 0;  ///< From the top edge.
  };

  /// A rectangle, by its edges.
  struct Box {
    float left = 0;    ///< The least x.
    float top = 0;     ///< The least y.
    float right = 0;   ///< The greatest x.
    float bottom = 0;  ///< The greatest y.
  };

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
