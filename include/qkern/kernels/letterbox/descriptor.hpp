#pragma once

#include <qkern/core/arrays.hpp>
#include <qkern/kernels/resize/descriptor.hpp>

#include <array>
#include <cstddef>

namespace qkern {

/// The colour of a border: real values, not codes.
class Color {
 public:
  /// The most channels that a colour has.
  static constexpr std::size_t max_channels = 4;

  /// Zero in every channel.
  QKERN_ISA_TAG constexpr Color() noexcept {}  // NOLINT(modernize-use-equals-default): that would lose the tag.

  /// One value for every channel, or one for each. Channels beyond the values are zero.
  template <detail::NumberFor<float> First, detail::NumberFor<float>... Rest>
  QKERN_ISA_TAG constexpr Color(First first, Rest... rest) noexcept
      : values_{static_cast<float>(first), static_cast<float>(rest)...} {
    if constexpr (sizeof...(rest) == 0) values_ = {values_[0], values_[0], values_[0], values_[0]};
  }

  /// The same, from an array.
  template <std::size_t Count>
    requires(1 <= Count && Count <= max_channels)
  QKERN_ISA_TAG constexpr Color(const std::array<float, Count>& values) noexcept {
    for (std::size_t c = 0; c < (Count == 1 ? max_channels : Count); ++c) values_[c] = values[c % Count];
  }

  /// The grey that detectors are trained with: level 114 of an 8-bit image's 255, whatever its scale and zero point.
  QKERN_ISA_TAG static constexpr Color grey() noexcept {
    Color color(114);
    color.is_level_ = true;
    return color;
  }

  /// A channel's value.
  QKERN_ISA_TAG [[nodiscard]] constexpr float operator[](std::size_t channel) const noexcept {
    return values_[channel];
  }
  /// Whether this is `grey()`, whose values count codes up from the type's lowest.
  QKERN_ISA_TAG [[nodiscard]] constexpr bool is_level() const noexcept { return is_level_; }

 private:
  std::array<float, max_channels> values_{};
  bool is_level_ = false;
};

/// Describes `letterbox`.
struct Letterbox {
  static constexpr const char* kernel = "letterbox";  ///< Its name in messages and plans.

  Index width = 0;              ///< Of the output, borders included.
  Index height = 0;             ///< Of the output, borders included.
  Color color = Color::grey();  ///< Of the borders. Only an image of 8-bit codes can take the default.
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
