// Pad, permute and the normalizations by Eigen, in f64, on dense row-major data.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/kernels/pad/descriptor.hpp>

#include <vector>

namespace qkern::test::eigen {

using Values = std::vector<double>;

Values permute(const Values& x, const Shape& shape, const Dims& order);

/// Crops, and then pads. `before` and `after` have one amount per axis.
Values pad(const Values& x, const Shape& shape, const Dims& before, const Dims& after, PadMode mode, double fill);

/// Sums offsets `-before..after` along an axis, with zeros outside.
Values window_sum(const Values& x, const Shape& shape, int axis, Index before, Index after);

/// `(x - mean) / sqrt(variance + epsilon)` over consecutive groups.
Values normalize(const Values& x, Index group_size, double epsilon);

}  // namespace qkern::test::eigen
