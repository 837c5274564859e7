#pragma once

#include <qkern/core/arrays.hpp>
#include <qkern/core/dims.hpp>

namespace qkern {

/// Describes `group_norm`: as `InstanceNorm`, but neighbouring channels share their mean and variance.
/// Each array holds one value per channel, one for all channels, or none.
struct GroupNorm {
  Index groups = 1;       ///< The number of groups, which must divide the number of channels.
  int axis = 1;           ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< None means 1.
  Values<float> beta{};   ///< None means 0.
};

}  // namespace qkern
