#pragma once

#include <qkern/config.hpp>
#include <qkern/core/float_bits.hpp>

#include <cstdint>

namespace qkern::detail_abi {

/// Stands in for a division by one scale, where multiply-add is fused: `x * high + x * low`.
struct SplitReciprocal {
  float high;
  float low;  // Above zero, so that an infinity stays one.
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

/// Within this factor of 1, no reciprocal of a scale, or part of one, is subnormal or overflows.
inline constexpr float moderate_scale = 0x1p64f;

/// Whether a scale's `SplitReciprocal` gives the codes of true division.
///
/// Take x and the scale s in [1, 2), with mantissas X and S. Before its last rounding, the sum is within 3.1 * 2^-48 of
/// x / s. A code changes only if that crosses a midpoint next to a tie, and for codes of b bits the 25-bit mantissa M
/// of such a midpoint is +-1 modulo 2^(24 - b). The quotient lies at least d * 2^-49 from it, where the whole number d
/// = |X * 2^k - S * M| is never 0, and is +-S to the same modulus. So only an S within 6 of a multiple of the modulus,
/// and not on one, can fail.
QKERN_INLINE bool splits_exactly(float scale, int code_bits) {
  const std::uint32_t modulus = 1U << (24 - code_bits);
  return 1 / moderate_scale <= scale && scale <= moderate_scale &&
         (bits_of(scale) % modulus == 0 || (bits_of(scale) + 6) % modulus > 12);
}

/// `high` is the greatest f32 below the reciprocal, and `low` is the rest.
QKERN_INLINE SplitReciprocal split_reciprocal(float scale) {
  constexpr std::uint64_t f32_digits = ~std::uint64_t{0} << 29;
  const double reciprocal = 1 / static_cast<double>(scale);
  const double high = QKERN_BIT_CAST(double, (QKERN_BIT_CAST(std::uint64_t, reciprocal) - 1) & f32_digits);
  return {static_cast<float>(high), static_cast<float>(reciprocal - high)};
}

}  // namespace qkern::inline QKERN_ISA::detail
