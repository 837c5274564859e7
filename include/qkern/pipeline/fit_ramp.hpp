// Finds a ramp that rounds to every entry of a table of 8-bit codes.
#pragma once

#include <qkern/engine/tables/code_table.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace qkern::inline QKERN_ISA::detail {

constexpr int code_of_byte(std::byte byte, bool is_signed) {
  const int bits = std::to_integer<int>(byte);
  return is_signed && bits > 127 ? bits - 256 : bits;
}

/// Whether an entry bounds the ramp from below, and from above. Saturation lifts one of the two.
constexpr bool bounds_below(int entry, bool is_signed) { return entry > (is_signed ? -128 : 0); }
constexpr bool bounds_above(int entry, bool is_signed) { return entry < (is_signed ? 127 : 255); }

/// The ramp that passes within half a step of every entry with the most room to spare, if any does.
/// That room is a concave function of the slope, so a ternary search finds it.
inline Ramp best_ramp(const CodeTable& table, bool signed_in, bool signed_out) {
  const auto intercepts = [&](double slope) {
    std::array<double, 2> range = {-1e6, 1e6};
    for (std::size_t i = 0; i < table.size(); ++i) {
      const int y = code_of_byte(table[i], signed_out);
      const double centre = y - slope * code_of_byte(every_byte[i], signed_in);
      if (bounds_below(y, signed_out) && centre - 0.5 > range[0]) range[0] = centre - 0.5;
      if (bounds_above(y, signed_out) && centre + 0.5 < range[1]) range[1] = centre + 0.5;
    }
    return range;
  };
  const auto room = [&](double slope) {
    const auto range = intercepts(slope);
    return range[1] - range[0];
  };
  double low = 0;
  double high = 512;
  while (high - low > 1e-9) {
    const double third = (high - low) / 3;
    room(low + third) < room(high - third) ? low += third : high -= third;
  }
  const auto slope = static_cast<float>(low);
  const auto range = intercepts(static_cast<double>(slope));
  return {slope, static_cast<float>((range[0] + range[1]) / 2)};
}

/// The offset that makes a `FixedRamp` give every entry, if there is one.
inline std::optional<FixedRamp> with_offset(Index multiplier, Index reducer, const CodeTable& table, bool signed_out) {
  const auto least_sum_for = [&](Index y) { return (y * 65536 + (y > 0 ? reducer - 1 : 0)) / reducer; };
  Index lowest = -32768;
  Index highest = 32767 - (255 * multiplier >> 8);
  for (Index x = 0; x < 256 && lowest <= highest; ++x) {
    const int y = code_of_byte(table[to_size(x)], signed_out);
    if (bounds_below(y, signed_out)) lowest = larger(lowest, least_sum_for(y) - (x * multiplier >> 8));
    if (bounds_above(y, signed_out)) highest = lesser(highest, least_sum_for(y + 1) - 1 - (x * multiplier >> 8));
  }
  if (lowest > highest) return std::nullopt;
  return FixedRamp{static_cast<std::uint16_t>(multiplier), static_cast<std::int16_t>(lowest),
                   static_cast<std::int16_t>(reducer)};
}

/// Sixteen bits leave little more precision than a table needs, so no one choice of the two factors is sure to fit.
/// This tries them from the most precise on, and nearly always one does.
inline std::optional<FixedRamp> fixed_ramp(Ramp ramp, const CodeTable& table, bool signed_out) {
  const auto slope = static_cast<double>(ramp.slope);
  const auto first = static_cast<double>(ramp.intercept);
  const double reach = -first > first + 255 * slope ? -first : first + 255 * slope;
  if (!(reach < 16384)) return std::nullopt;  // No reducer is that large.
  const Index least_reducer = 2 * static_cast<Index>(reach) + 1;
  for (Index reducer = least_reducer; reducer < lesser(least_reducer + 1024, 32768); ++reducer) {
    const auto below = static_cast<Index>(slope * 0x1p24 / static_cast<double>(reducer));
    for (Index multiplier = below; multiplier <= lesser(below + 1, 65535); ++multiplier) {
      if (const auto found = with_offset(multiplier, reducer, table, signed_out)) return found;
    }
  }
  return std::nullopt;
}

}  // namespace qkern::inline QKERN_ISA::detail
