#pragma once

#include <qkern/core/arrays.hpp>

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

}  // namespace qkern
