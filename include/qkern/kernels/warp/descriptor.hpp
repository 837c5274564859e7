#pragma once

#include <qkern/core/color.hpp>
#include <qkern/core/geometry.hpp>

namespace qkern {

/// Describes `warp`.
struct Warp {
  static constexpr const char* kernel = "warp";  ///< Its name in messages and plans.

  Index width = 0;   ///< Of the output.
  Index height = 0;  ///< Of the output.
  PointMap map{};    ///< From the output to the input.
  Color color{};     ///< Of all that lies around the input. Pixels at its edges blend with it.
};

}  // namespace qkern
