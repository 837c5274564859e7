#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// Describes `instance_norm`: `(x - mean) / sqrt(variance + epsilon) * gamma[c] + beta[c]`, with the mean and
/// population variance of each channel c of each sample. Axis 0 counts the samples, unless it is the channel axis.
/// Each array holds one value per channel, one for all channels, or none.
struct InstanceNorm {
  int axis = 1;           ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< None means 1.
  Values<float> beta{};   ///< None means 0.
};

}  // namespace qkern
