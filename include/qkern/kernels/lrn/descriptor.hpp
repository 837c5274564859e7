#pragma once

#include <qkern/core/abi.hpp>
#include <qkern/core/dims.hpp>

#include <cstdint>

namespace qkern {

/// Describes `local_response_norm`: `x / (bias + alpha * S)^beta`, where S sums the squares in a window around x.
/// The window is clipped at the borders. The defaults are ONNX's, and each preset holds one runtime's conventions.
struct LocalResponseNorm {
  static constexpr const char* kernel = "local_response_norm";  ///< Its name in messages and plans.

  /// The axes that the window spans. The width is the last axis but the channels', and the height the one before.
  enum class Region : std::uint8_t {
    CrossMap,  ///< The channels. Arm NN calls it Across.
    InMap1D,   ///< The width.
    InMap2D,   ///< A square of height and width. Arm NN calls it Within.
  };

  /// Where a window of even size lies, since it cannot be centred.
  enum class EvenWindow : std::uint8_t {
    LongerAfter,   ///< Size 4 spans offsets -1..2.
    LongerBefore,  ///< Size 4 spans offsets -2..1.
    Widened,       ///< Size 4 spans offsets -2..2.
    Refused,       ///< The size must be odd.
  };

  Index size = 5;                                    ///< The window's length along each of its axes. At least 1.
  float alpha = 1e-4f;                               ///< Finite and not negative.
  float beta = 0.75f;                                ///< Finite.
  float bias = 1.0f;                                 ///< Finite and not negative.
  int axis = 1;                                      ///< The channel axis: 1 for NCHW, -1 for NHWC.
  Region region = Region::CrossMap;                  ///< The axes that the window spans.
  EvenWindow even_window = EvenWindow::LongerAfter;  ///< Matters when `size` is even.
  bool averages = true;                              ///< Whether alpha is divided by `size`, or its square in 2D.

  /// ONNX's LRN.
  QKERN_ISA_TAG static constexpr LocalResponseNorm onnx(Index size, float alpha, float beta, float bias,
                                                        int axis = 1) noexcept {
    return {size, alpha, beta, bias, axis, Region::CrossMap, EvenWindow::LongerAfter, true};
  }

  /// PyTorch's local_response_norm.
  QKERN_ISA_TAG static constexpr LocalResponseNorm pytorch(Index size, float alpha, float beta, float bias,
                                                           int axis = 1) noexcept {
    return {size, alpha, beta, bias, axis, Region::CrossMap, EvenWindow::LongerBefore, true};
  }

  /// Arm NN's Normalization.
  QKERN_ISA_TAG static constexpr LocalResponseNorm armnn(Index size, float alpha, float beta, float bias, int axis = 1,
                                                         Region region = Region::CrossMap) noexcept {
    return {size, alpha, beta, bias, axis, region, EvenWindow::Widened, false};
  }

  /// Compute Library's NormalizationLayer. Its `is_scaled` is `averages`.
  QKERN_ISA_TAG static constexpr LocalResponseNorm compute_library(Index size, float alpha, float beta, float bias,
                                                                   int axis = 1,
                                                                   Region region = Region::CrossMap) noexcept {
    return {size, alpha, beta, bias, axis, region, EvenWindow::Refused, true};
  }

  /// TensorFlow's LRN, and TFLite's by default. As there, it takes a radius, and the channels are last.
  QKERN_ISA_TAG static constexpr LocalResponseNorm tensorflow(int depth_radius, float alpha, float beta, float bias,
                                                              int axis = -1) noexcept {
    return {2 * Index{depth_radius} + 1, alpha, beta, bias, axis, Region::CrossMap, EvenWindow::Refused, false};
  }
};

}  // namespace qkern
