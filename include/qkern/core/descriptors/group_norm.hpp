#pragma once

#include <qkern/core/dims.hpp>

#include <span>

namespace qkern {

/// Describes `group_norm`: as `InstanceNorm`, but neighbouring channels share their mean and variance.
/// Each array is borrowed, and holds one value per channel, one for all channels, or none.
struct GroupNorm {
  Index groups = 1;                ///< The number of groups, which must divide the number of channels.
  int axis = 1;                    ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;           ///< Finite and not negative.
  std::span<const float> gamma{};  ///< None means 1.
  std::span<const float> beta{};   ///< None means 0.
};

}  // namespace qkern
