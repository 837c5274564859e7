#pragma once

namespace qkern {

/// Describes `softmax`: `exp(beta * x)`, divided by its sum along one axis.
struct Softmax {
  static constexpr const char* kernel = "softmax";  ///< Its name in messages and plans.

  int axis = -1;   ///< The axis to sum along.
  float beta = 1;  ///< The inverse of the temperature. Finite and positive.
};

}  // namespace qkern
