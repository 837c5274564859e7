// Multiplication by a ratio in integers alone.
#pragma once

#include <qkern/core/code_range.hpp>
#include <qkern/core/rounding.hpp>
#include <qkern/kernels/requantize/descriptor.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The nearest `FixedPoint` to a finite ratio, ties away. As in TFLite, below 2^-32 it is zero.
constexpr FixedPoint nearest_fixed_point(double ratio) {
  constexpr std::uint64_t implicit_one = std::uint64_t{1} << 52;
  const auto bits = QKERN_BIT_CAST(std::uint64_t, ratio);
  const std::uint64_t significand = implicit_one | (bits & (implicit_one - 1));
  const std::uint64_t rounded = ((significand >> 21) + 1) >> 1;  // 53 bits to 31.
  const auto carry = static_cast<std::int32_t>(rounded >> 31);
  const std::int32_t shift = static_cast<std::int32_t>(bits >> 52 & 0x7ff) - 1022 + carry;
  const auto multiplier = static_cast<std::int32_t>(rounded >> carry);
  return shift < -31 ? FixedPoint{0, 0} : FixedPoint{bits >> 63 != 0 ? -multiplier : multiplier, shift};
}

/// A number of steps that no zero point brings back into the range of any type.
inline constexpr std::uint64_t beyond_every_code = std::uint64_t{1} << 33;

/// `magnitude * 2^exponent`, rounded to the nearest integer and saturated to `beyond_every_code`.
constexpr std::uint64_t scaled(std::uint64_t magnitude, std::int64_t exponent, bool ties_go_down) {
  if (magnitude == 0 || exponent < -64) return 0;
  if (exponent >= 0) {
    return exponent > 33 || magnitude > beyond_every_code >> exponent ? beyond_every_code : magnitude << exponent;
  }
  const std::uint64_t halves = (magnitude - (ties_go_down ? 1 : 0)) >> (-exponent - 1);
  return halves < 2 * beyond_every_code ? (halves + 1) >> 1 : beyond_every_code;
}

/// Where a product with a `FixedPoint` is rounded. A left shift rounds nothing, so with one they all agree.
enum class FixedRounding : std::uint8_t {
  Once,       // With ties toward +infinity.
  TwiceAway,  // The product with `multiplier / 2^31` like that, and then the right shift with ties away from zero.
  TwiceUp,    // Both with ties toward +infinity.
};

constexpr FixedRounding fixed_rounding(Rescaling rescaling) {
  return rescaling == Rescaling::FixedPointSingle ? FixedRounding::Once : FixedRounding::TwiceAway;
}

/// `steps * ratio`, for up to 2^33 steps either way, whose product with the multiplier fits 64 bits without its sign.
constexpr std::int64_t times_ratio(std::int64_t steps, FixedPoint ratio, FixedRounding rule) {
  const auto size_of = [](std::int64_t value) { return static_cast<std::uint64_t>(value < 0 ? -value : value); };
  const bool negative = (steps < 0) != (ratio.multiplier < 0);
  const std::uint64_t product = size_of(steps) * size_of(ratio.multiplier);
  const auto magnitude = static_cast<std::int64_t>(
      rule == FixedRounding::Once || ratio.shift >= 0
          ? scaled(product, std::int64_t{ratio.shift} - 31, negative)
          : scaled(scaled(product, -31, negative), ratio.shift, negative && rule == FixedRounding::TwiceUp));
  return negative ? -magnitude : magnitude;
}

/// All that differs between the channels of a requantization.
struct CodeMapping {
  std::int64_t offset;  // The bias, less the input's zero point.
  FixedPoint ratio;
  std::int32_t zero_point;  // The output's.

  [[nodiscard]] constexpr std::int32_t apply(std::int32_t code, FixedRounding rule, CodeRange range) const {
    return clamped(times_ratio(code + offset, ratio, rule) + zero_point, range);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
