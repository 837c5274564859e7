#pragma once

#include <qkern/core/dims.hpp>

namespace qkern {

/// Describes `reshape`.
struct Reshape {
  static constexpr const char* kernel = "reshape";  ///< Its name in messages and plans.

  Shape shape{};  ///< Of the output. One extent may be -1, which stands for whatever is left.
};

}  // namespace qkern
