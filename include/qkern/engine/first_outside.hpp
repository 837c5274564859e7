// Searches a long array of scales or zero points for one that is out of range.
#pragma once

#include <qkern/core/dims.hpp>

#include <cstddef>
#include <limits>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The index of the first value whose bits under `mask` lie outside `lowest..highest`, or else -1. The range may wrap
/// past the greatest unsigned number, as that of a signed type does.
template <class Bits, class T>
Index first_outside(std::span<const T> values, Bits mask, Bits lowest, Bits highest) {
  const auto width = static_cast<Bits>(highest - lowest);
  const auto offset = [&](std::size_t i) {
    return static_cast<Bits>((QKERN_BIT_CAST(Bits, values.data()[i]) & mask) - lowest);
  };
  // Blocked weights have many scales, and a loop with no exit vectorizes. For a value outside, `offset` or
  // `width - offset` has its top bit set.
  const auto margins = [&](std::size_t i) { return offset(i) | (width - offset(i)); };
  constexpr std::size_t half = 32;
  std::size_t first = 0;
  for (; first + 2 * half <= values.size(); first += 2 * half) {
    Bits any = 0;
    for (std::size_t i = 0; i < half; ++i) any |= static_cast<Bits>(margins(first + i) | margins(first + half + i));
    if (any > std::numeric_limits<Bits>::max() / 2) break;
  }
  while (first < values.size() && offset(first) <= width) ++first;
  return first < values.size() ? static_cast<Index>(first) : -1;
}

}  // namespace qkern::inline QKERN_ISA::detail
