#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// Describes `layer_norm`: `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, with the population variance.
struct LayerNorm {
  int axis = -1;          ///< The statistics cover this axis and all after it.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< One per element of those axes, in row-major order. None means 1.
  Values<float> beta{};   ///< Likewise. None means 0.
};

}  // namespace qkern
