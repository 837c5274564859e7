#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

static_assert(std::numeric_limits<float>::is_iec559, "qkern: float must be IEEE binary32");

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr std::uint32_t f32_sign = 0x8000'0000;
inline constexpr std::uint32_t f32_infinity = 0x7f80'0000;
inline constexpr std::uint32_t f32_quiet_nan = 0x7fc0'0000;

constexpr std::uint32_t bits_of(float value) { return QKERN_BIT_CAST(std::uint32_t, value); }
constexpr float float_of(std::uint32_t bits) { return QKERN_BIT_CAST(float, bits); }

/// The bits without the sign, which order as the magnitudes do.
constexpr std::uint32_t magnitude_bits(float value) { return bits_of(value) & ~f32_sign; }

constexpr bool is_nan(float value) { return magnitude_bits(value) > f32_infinity; }
constexpr bool is_finite(float value) { return magnitude_bits(value) < f32_infinity; }

// std::isnan and its kin are inline functions, which files with different -m flags would share; see core/abi.hpp.
constexpr bool is_nan(double value) { return value != value; }
constexpr bool is_finite(double value) {
  constexpr double largest = std::numeric_limits<double>::max();
  return -largest <= value && value <= largest;
}

/// `value`, of which the optimizer then knows nothing.
template <class Real>
constexpr Real opaque(Real value) {
  if (!std::is_constant_evaluated()) QKERN_HIDE(value);
  return value;
}

/// `a * b`, rounded to f32 even where the compiler would rather fuse it with a later add.
constexpr float rounded_product(float a, float b) { return opaque(a * b); }
constexpr double rounded_product(double a, double b) { return opaque(a * b); }

}  // namespace qkern::inline QKERN_ISA::detail
