#pragma once

#include <qkern/core/geometry.hpp>

namespace qkern {

/// Describes `orient`.
struct Orient {
  static constexpr const char* kernel = "orient";  ///< Its name in messages and plans.

  int quarter_turns = 0;  ///< Clockwise, from -3 to 3.
  bool mirror = false;    ///< Whether left and right then change places.

  /// What sets a photograph upright, for its EXIF orientation from 1 to 8. Some cameras write 0 for none.
  /// Kernels refuse the result for any other number.
  QKERN_ISA_TAG static constexpr Orient exif(int orientation) noexcept {
    switch (orientation) {
      case 0:
      case 1: return {};
      case 2: return {0, true};
      case 3: return {2, false};
      case 4: return {2, true};
      case 5: return {1, true};
      case 6: return {1, false};
      case 7: return {3, true};
      case 8: return {3, false};
      default: return {4, false};
    }
  }

  /// Leads from the points of the output back to those of an input of this size.
  QKERN_ISA_TAG [[nodiscard]] constexpr PointMap source_map(Index width, Index height) const noexcept {
    auto across = static_cast<double>(width);
    auto down = static_cast<double>(height);
    PointMap map{};
    for (int turn = 0; turn < (quarter_turns & 3); ++turn) {
      map = PointMap{0, 1, 0, -1, 0, down}.then(map);
      const double former = across;
      across = down;
      down = former;
    }
    return mirror ? PointMap{-1, 0, across, 0, 1, 0}.then(map) : map;
  }
};

}  // namespace qkern
