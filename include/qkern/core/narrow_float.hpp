// What the floats narrower than f32 share: rounding a magnitude to fewer bits, and widening it again.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/core/rounding.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// `bits / 2^shift`, to nearest with ties to even. A carry out of a mantissa correctly raises the exponent above it.
constexpr std::uint32_t shift_to_nearest_even(std::uint32_t bits, std::uint32_t shift) {
  const std::uint32_t just_under_half = (1U << (shift - 1)) - 1;
  return (bits + just_under_half + ((bits >> shift) & 1)) >> shift;
}

/// The finite magnitudes of a binary float with subnormals. Constants are f32 bits unless they are called codes.
template <std::uint32_t MantissaBits, std::uint32_t Bias>
struct NarrowFloat {
  static constexpr std::uint32_t dropped_bits = 23 - MantissaBits;
  static constexpr std::uint32_t rebias = (127 - Bias) << 23;
  static constexpr std::uint32_t least_normal = rebias + (1U << 23);
  static constexpr std::uint32_t least_subnormal = least_normal - (MantissaBits << 23);
  static constexpr std::uint32_t greatest_subnormal_code = (1U << MantissaBits) - 1;

  /// The nearest code, with ties to even. It goes on counting beyond the format's range.
  static constexpr std::uint32_t code_of(std::uint32_t magnitude) {
    if (magnitude >= least_normal) return shift_to_nearest_even(magnitude - rebias, dropped_bits);
    const float units = float_of(magnitude) / float_of(least_subnormal);
    return static_cast<std::uint32_t>(round_to<std::int32_t>(units, Ties::ToEven));
  }

  static constexpr std::uint32_t magnitude_of(std::uint32_t code) {
    if (code > greatest_subnormal_code) return (code << dropped_bits) + rebias;
    return bits_of(static_cast<float>(code) * float_of(least_subnormal));
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

/// IEEE binary16.
namespace qkern::inline QKERN_ISA::detail::f16 {

using Finite = NarrowFloat<10, 15>;
inline constexpr std::uint16_t sign = 0x8000;
inline constexpr std::uint16_t infinity = 0x7c00;
inline constexpr std::uint16_t quiet_nan = 0x7e00;
inline constexpr std::uint16_t mantissa = 0x03ff;

}  // namespace qkern::inline QKERN_ISA::detail::f16
