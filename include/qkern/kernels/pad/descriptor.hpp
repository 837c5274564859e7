#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>

namespace qkern {

/// What a border holds. The examples pad `a b c` by two on each side.
enum class PadMode : std::uint8_t {
  Constant,   ///< The fill.
  Reflect,    ///< `c b | a b c | b a`
  Symmetric,  ///< `b a | a b c | c b`
  Edge,       ///< `a a | a b c | c c`
  Wrap,       ///< `b c | a b c | a b`
};

/// The value of a constant border. The default is real zero, so the zero point.
struct Fill {
  double value = 0;        ///< Wide enough for any code.
  bool is_stored = false;  ///< Whether `value` is a code. Types without a scale ignore this.

  /// A real value, encoded as any other is. PyTorch's convention.
  QKERN_ISA_TAG static constexpr Fill real(double value) noexcept { return {value, false}; }
  /// A code, rounded and clamped to the output's range. The convention of ONNX, TFLite and Arm NN.
  QKERN_ISA_TAG static constexpr Fill stored(double code) noexcept { return {code, true}; }
};

/// Describes `pad`. Negative amounts crop first, and the borders are made from what is left, as in ONNX.
struct Pad {
  static constexpr const char* kernel = "pad";  ///< Its name in messages and plans.

  Dims before{};                     ///< Elements to add at the start of each axis. None means zeros.
  Dims after{};                      ///< Elements to add at the end of each axis. None means zeros.
  PadMode mode = PadMode::Constant;  ///< A border wider than its axis keeps reflecting or wrapping.
  Fill fill{};                       ///< Used by `PadMode::Constant`.
};

}  // namespace qkern
