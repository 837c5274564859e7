#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>

namespace qkern {

/// Describes `l2_norm`: `x / sqrt(S)`, where S sums the squares along one axis. A divisor of 0 gives zeros.
/// The defaults are ONNX's, and each preset holds one runtime's conventions.
struct L2Norm {
  /// What epsilon is the least value of.
  enum class Floor : std::uint8_t {
    Norm,          ///< `x / max(sqrt(S), epsilon)`
    SumOfSquares,  ///< `x / sqrt(max(S, epsilon))`
  };

  int axis = -1;              ///< The axis to sum along.
  float epsilon = 0;          ///< Finite and not negative.
  Floor floor = Floor::Norm;  ///< Where epsilon goes.

  /// ONNX's LpNormalization, which has no epsilon.
  QKERN_ISA_TAG static constexpr L2Norm onnx(int axis = -1) noexcept { return {axis, 0, Floor::Norm}; }

  /// PyTorch's normalize.
  QKERN_ISA_TAG static constexpr L2Norm pytorch(int axis = 1, float epsilon = 1e-12f) noexcept {
    return {axis, epsilon, Floor::Norm};
  }

  /// TFLite's L2_NORMALIZATION of floats.
  QKERN_ISA_TAG static constexpr L2Norm tflite(int axis = -1, float epsilon = 1e-6f) noexcept {
    return {axis, epsilon, Floor::Norm};
  }

  /// Arm NN's L2Normalization. The axis is the channels': 1 for NCHW, -1 for NHWC.
  QKERN_ISA_TAG static constexpr L2Norm armnn(int axis = 1, float epsilon = 1e-12f) noexcept {
    return {axis, epsilon, Floor::SumOfSquares};
  }

  /// Compute Library's L2NormalizeLayer. The axis counts from the outermost, whereas there 0 is the innermost.
  QKERN_ISA_TAG static constexpr L2Norm compute_library(int axis, float epsilon = 1e-12f) noexcept {
    return {axis, epsilon, Floor::SumOfSquares};
  }
};

}  // namespace qkern
