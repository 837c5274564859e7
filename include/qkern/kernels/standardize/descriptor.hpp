#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// Describes `standardize`: `(x - mean[c]) / stddev[c]`, where c is the index along `axis`.
/// Each array holds one value per channel, one for all channels, or none.
struct Standardize {
  static constexpr const char* kernel = "standardize";  ///< Its name in messages and plans.

  int axis = 1;            ///< The channel axis. Not used unless an array holds several values.
  Values<float> mean{};    ///< Finite. None means 0.
  Values<float> stddev{};  ///< Finite and positive. None means 1.
};

}  // namespace qkern
