// Fixed-point products by the published formulas, in signed integers. It shares no code with the kernels.
#pragma once

#include <qkern/kernels/requantize/descriptor.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace qkern::test {

/// `floor(value * multiplier / 2^bits + 1/2)`, where a result beyond 2^36 may be any other that is.
/// The product can take 65 bits, so it is kept as `high * 2^16 + low`.
inline std::int64_t exact_product(std::int64_t value, std::int64_t multiplier, std::int64_t bits) {
  const std::int64_t low_product = (value & 0xffff) * multiplier;
  const std::int64_t high = (value >> 16) * multiplier + (low_product >> 16);
  if (bits > 16) return ((high >> std::min<std::int64_t>(bits - 17, 63)) + 1) >> 1;
  const std::int64_t product = std::clamp<std::int64_t>(high, -(1LL << 40), 1LL << 40) * 65536 + (low_product & 0xffff);
  if (bits > 0) return (product + (1LL << (bits - 1))) >> bits;
  const double doubled = std::ldexp(static_cast<double>(product), static_cast<int>(std::min<std::int64_t>(-bits, 99)));
  return static_cast<std::int64_t>(std::clamp(doubled, -0x1p40, 0x1p40));
}

inline std::int64_t exact_single_rounding(std::int64_t value, FixedPoint ratio) {
  return exact_product(value, ratio.multiplier, 31 - std::int64_t{ratio.shift});
}

/// The last step of double rounding, before it is rounded. An f64 holds it exactly, or it is far below a half.
inline double before_second_rounding(std::int64_t value, FixedPoint ratio) {
  const std::int64_t high = exact_product(value, ratio.multiplier, 31 - std::max(ratio.shift, 0));
  return std::ldexp(static_cast<double>(high), std::clamp(ratio.shift, -40, 0));
}

inline std::int64_t exact_double_rounding(std::int64_t value, FixedPoint ratio) {
  return std::llround(before_second_rounding(value, ratio));
}

inline FixedPoint exact_fixed_point(double ratio) {
  int exponent = 0;
  double multiplier = std::round(std::ldexp(std::frexp(ratio, &exponent), 31));
  if (multiplier == 0x1p31) {
    multiplier /= 2;
    ++exponent;
  }
  return exponent < -31 ? FixedPoint{0, 0} : FixedPoint{static_cast<std::int32_t>(multiplier), exponent};
}

}  // namespace qkern::test
