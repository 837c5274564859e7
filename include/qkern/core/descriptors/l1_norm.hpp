#pragma once

namespace qkern {

/// Describes `l1_norm`: `x / max(S, epsilon)`, where S sums the magnitudes along one axis. A divisor of 0 gives zeros.
/// The defaults are ONNX's. PyTorch's `normalize` has axis 1 and an epsilon of 1e-12.
struct L1Norm {
  int axis = -1;      ///< The axis to sum along.
  float epsilon = 0;  ///< Finite and not negative.
};

}  // namespace qkern
