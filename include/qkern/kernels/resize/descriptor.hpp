#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>

namespace qkern {

/// How a resize makes a pixel.
enum class Interpolation : std::uint8_t {
  Bilinear,  ///< From the four around its centre, within one level of OpenCV's `INTER_LINEAR`. For 8-bit codes.
  Nearest,   ///< As a copy of the one that OpenCV's `INTER_NEAREST` picks.
};

/// Describes `resize`.
struct Resize {
  static constexpr const char* kernel = "resize";  ///< Its name in messages and plans.

  Index width = 0;                                        ///< Of the output.
  Index height = 0;                                       ///< Of the output.
  Interpolation interpolation = Interpolation::Bilinear;  ///< How pixels are made.
  bool is_channels_last = false;  ///< Vouches for a shape that would be refused because it looks channels-first.
};

}  // namespace qkern
