#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// Describes `batch_norm`, as in inference: `(x - mean[c]) / sqrt(variance[c] + epsilon) * gamma[c] + beta[c]`.
/// Each array holds one value per channel c, one for all channels, or none.
struct BatchNorm {
  int axis = 1;              ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;     ///< Finite and not negative.
  Values<float> mean{};      ///< Finite. None means 0.
  Values<float> variance{};  ///< Finite and not negative. None means 1.
  Values<float> gamma{};     ///< None means 1.
  Values<float> beta{};      ///< None means 0.
};

}  // namespace qkern
