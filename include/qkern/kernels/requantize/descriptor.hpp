#pragma once

#include <qkern/core/arrays.hpp>
#include <qkern/core/code_range.hpp>

#include <cstdint>
#include <optional>

namespace qkern {

/// A ratio as integers: `multiplier * 2^(shift - 31)`, as in TFLite. The default is 1.
struct FixedPoint {
  std::int32_t multiplier = 1 << 30;  ///< Not negative. From 2^30 up, it uses all of its bits.
  std::int32_t shift = 1;             ///< Any value. A positive one shifts left.

  /// Whether both members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const FixedPoint&) const noexcept = default;
};

/// Describes a `requantize` in integers: `clamp(round((code - in zero point + bias) * ratio) + out zero point)`.
/// With no `ratio` and no `multipliers`, the ratio is the input's scale over the output's.
struct Requantize {
  static constexpr const char* kernel = "requantize";  ///< Its name in messages and plans.

  std::optional<FixedPoint> ratio{};   ///< One for the whole tensor.
  int axis = -1;                       ///< The axis that the arrays below follow.
  Values<std::int32_t> multipliers{};  ///< One per index along the axis, or none.
  Values<std::int32_t> shifts{};       ///< One per multiplier.
  Values<std::int32_t> bias{};         ///< In input steps. One per index along the axis, or none.
  CodeRange clamp{};                   ///< Narrows the output type's range, as a fused activation does.
};

}  // namespace qkern
