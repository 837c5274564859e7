#pragma once

#include <qkern/config.hpp>
#include <qkern/core/arrays.hpp>
#include <qkern/core/dims.hpp>

#include <cstdint>
#include <span>
#include <type_traits>

namespace qkern {

/// Describes `layer_norm`: `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, with the population variance.
struct LayerNorm {
  static constexpr const char* kernel = "layer_norm";  ///< Its name in messages and plans.

  int axis = -1;          ///< The statistics cover this axis and all after it.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< One per element of those axes, in row-major order. None means 1.
  Values<float> beta{};   ///< Likewise. None means 0.
};

/// Describes `rms_norm`: `x / sqrt(mean(x^2) + epsilon) * gamma`.
struct RmsNorm {
  static constexpr const char* kernel = "rms_norm";  ///< Its name in messages and plans.

  int axis = -1;          ///< The mean covers this axis and all after it.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< One per element of those axes, in row-major order. None means 1.
};

/// Describes `instance_norm`: `(x - mean) / sqrt(variance + epsilon) * gamma[c] + beta[c]`, with the mean and
/// population variance of each channel c of each sample. Axis 0 counts the samples, unless it is the channel axis.
/// Each array holds one value per channel, one for all channels, or none.
struct InstanceNorm {
  static constexpr const char* kernel = "instance_norm";  ///< Its name in messages and plans.

  int axis = 1;           ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< None means 1.
  Values<float> beta{};   ///< None means 0.
};

/// Describes `group_norm`: as `InstanceNorm`, but neighbouring channels share their mean and variance.
/// Each array holds one value per channel, one for all channels, or none.
struct GroupNorm {
  static constexpr const char* kernel = "group_norm";  ///< Its name in messages and plans.

  Index groups = 1;       ///< The number of groups, which must divide the number of channels.
  int axis = 1;           ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;  ///< Finite and not negative.
  Values<float> gamma{};  ///< None means 1.
  Values<float> beta{};   ///< None means 0.
};

/// Describes `batch_norm`, as in inference: `(x - mean[c]) / sqrt(variance[c] + epsilon) * gamma[c] + beta[c]`.
/// Each array holds one value per channel c, one for all channels, or none.
struct BatchNorm {
  static constexpr const char* kernel = "batch_norm";  ///< Its name in messages and plans.

  int axis = 1;              ///< The channel axis: 1 for NCHW, -1 for NHWC.
  float epsilon = 1e-5f;     ///< Finite and not negative.
  Values<float> mean{};      ///< Finite. None means 0.
  Values<float> variance{};  ///< Finite and not negative. None means 1.
  Values<float> gamma{};     ///< None means 1.
  Values<float> beta{};      ///< None means 0.
};

/// Describes `l1_norm`: `x / max(S, epsilon)`, where S sums the magnitudes along one axis. A divisor of 0 gives zeros.
/// The defaults are ONNX's. PyTorch's `normalize` has axis 1 and an epsilon of 1e-12.
struct L1Norm {
  static constexpr const char* kernel = "l1_norm";  ///< Its name in messages and plans.

  int axis = -1;      ///< The axis to sum along.
  float epsilon = 0;  ///< Finite and not negative.
};

/// Describes `l2_norm`: `x / sqrt(S)`, where S sums the squares along one axis. A divisor of 0 gives zeros.
/// The defaults are ONNX's, and each preset holds one runtime's conventions.
struct L2Norm {
  static constexpr const char* kernel = "l2_norm";  ///< Its name in messages and plans.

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

namespace qkern::detail_abi {

/// The layer normalization that also writes its statistics.
struct KeptLayerNorm {
  static constexpr const char* kernel = "layer_norm with statistics";

  const LayerNorm& norm;
  std::span<float> mean;
  std::span<float> inverse_stddev;
};

template <class T>
concept IsNorm = std::is_same_v<T, LayerNorm> || std::is_same_v<T, RmsNorm> || std::is_same_v<T, InstanceNorm> ||
                 std::is_same_v<T, GroupNorm> || std::is_same_v<T, BatchNorm> || std::is_same_v<T, L1Norm> ||
                 std::is_same_v<T, L2Norm>;

}  // namespace qkern::detail_abi
