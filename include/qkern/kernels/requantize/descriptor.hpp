#pragma once

#include <qkern/core/arrays.hpp>

#include <cstdint>
#include <limits>
#include <optional>

namespace qkern {

/// A ratio as integers: `multiplier * 2^(shift - 31)`, as in TFLite. The default is 1.
struct FixedPoint {
  std::int32_t multiplier = 1 << 30;  ///< Not negative. From 2^30 up, it uses all of its bits.
  std::int32_t shift = 1;             ///< Any value. A positive one shifts left.

  /// Whether both members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const FixedPoint&) const noexcept = default;
};

/// The codes from `lowest` to `highest`. The default holds every code of every type.
struct CodeRange {
  std::int64_t lowest = std::numeric_limits<std::int64_t>::min();   ///< Included.
  std::int64_t highest = std::numeric_limits<std::int64_t>::max();  ///< Included.

  /// Whether there is no such code.
  QKERN_ISA_TAG [[nodiscard]] constexpr bool empty() const noexcept { return lowest > highest; }
  /// Whether `code` is one of them.
  QKERN_ISA_TAG [[nodiscard]] constexpr bool contains(std::int64_t code) const noexcept {
    return lowest <= code && code <= highest;
  }
  /// Whether both members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const CodeRange&) const noexcept = default;
};

/// Describes a `requantize` in integers: `clamp(round((code - in zero point + bias) * ratio) + out zero point)`.
/// With no `ratio` and no `multipliers`, the ratio is the input's scale over the output's.
struct Requantize {
  std::optional<FixedPoint> ratio{};   ///< One for the whole tensor.
  int axis = -1;                       ///< The axis that the arrays below follow.
  Values<std::int32_t> multipliers{};  ///< One per index along the axis, or none.
  Values<std::int32_t> shifts{};       ///< One per multiplier.
  Values<std::int32_t> bias{};         ///< In input steps. One per index along the axis, or none.
  CodeRange clamp{};                   ///< Narrows the output type's range, as a fused activation does.
};

}  // namespace qkern
