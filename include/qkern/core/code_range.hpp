#pragma once

#include <qkern/core/abi.hpp>
#include <qkern/core/dims.hpp>

#include <cstdint>
#include <limits>

namespace qkern {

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

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

constexpr std::int32_t clamped(std::int64_t code, CodeRange range) {
  return static_cast<std::int32_t>(clamped(code, range.lowest, range.highest));
}

}  // namespace qkern::inline QKERN_ISA::detail
