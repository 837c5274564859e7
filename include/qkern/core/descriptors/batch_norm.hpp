#pragma once

#include <span>

namespace qkern {

/// Describes `batch_norm`, as in inference: `(x - mean[c]) / sqrt(variance[c] + epsilon) * gamma[c] + beta[c]`.
/// Each array is borrowed, and holds one value per channel c, one for all channels, or none.
struct BatchNorm {
  int axis = 1;                       ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;              ///< Finite and not negative.
  std::span<const float> mean{};      ///< Finite. None means 0.
  std::span<const float> variance{};  ///< Finite and not negative. None means 1.
  std::span<const float> gamma{};     ///< None means 1.
  std::span<const float> beta{};      ///< None means 0.
};

}  // namespace qkern
