#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// Describes `rms_norm`: `x / sqrt(mean(x^2) + epsilon) * gamma`.
struct RmsNorm {
  int axis = -1;          ///< The mean covers this axis and all after it.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< One per element of those axes, in row-major order. None means 1.
};

}  // namespace qkern
