#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>
#include <span>

namespace qkern {

/// Asks for parameters per index or per block along an axis, and lends the arrays that receive them.
/// Per block, the arrays have the tensor's shape with `ceil(extent / block_size)` along the axis, in row-major order.
struct AlongAxis {
  int axis = 0;                           ///< The axis that the parameters follow.
  Index block_size = 0;                   ///< 0 means one set per index, shared by all the other axes.
  std::span<float> scales{};              ///< Receives the scales.
  std::span<std::int32_t> zero_points{};  ///< Receives the zero points. A symmetric calibration needs none.
};

}  // namespace qkern
