#pragma once

#include <qkern/core/dims.hpp>

namespace qkern {

/// Describes `crop`: a rectangle of pixels, which must lie within the image.
struct Crop {
  static constexpr const char* kernel = "crop";  ///< Its name in messages and plans.

  Index x = 0;       ///< The first column.
  Index y = 0;       ///< The first row.
  Index width = 0;   ///< The number of columns.
  Index height = 0;  ///< The number of rows.
};

}  // namespace qkern
