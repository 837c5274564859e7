// The floats of 8 bits or fewer.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/formats/steps.hpp>

#include <cstdint>

namespace qkern::detail_formats {

/// Which codes are not finite numbers.
enum class Specials : std::uint8_t {
  Ieee,          // The top exponent holds infinity and NaN.
  TopNan,        // "FN": all ones is NaN.
  UnsignedZero,  // "FNUZ": the code of -0 is NaN, and the bias is one more.
  None,          // NaN becomes -0.
};

/// A cast to the format, with no scale.
template <std::uint32_t ExponentBits, std::uint32_t MantissaBits, Specials Kind>
struct MiniFloat {
  using Storage = std::uint8_t;
  using Format = MiniFloat;
  static constexpr bool quantized = false;
  static constexpr int bits = 1 + ExponentBits + MantissaBits;

  static constexpr Specials specials = Kind;
  static constexpr std::uint32_t mantissa_bits = MantissaBits;
  static constexpr std::uint32_t bias = (1U << (ExponentBits - 1)) - (Kind == Specials::UnsignedZero ? 0 : 1);
  static constexpr std::uint32_t sign = 1U << (bits - 1);
  static constexpr bool nan_has_sign = Kind == Specials::Ieee || Kind == Specials::TopNan;
  static constexpr std::uint32_t nan = nan_has_sign ? sign - 1 : sign;
  static constexpr Storage highest = sign - 1 - (Kind == Specials::Ieee ? 1U << MantissaBits : nan_has_sign ? 1 : 0);
  static constexpr Storage lowest = sign | highest;

  /// The code, without its sign, of whatever rounds beyond `highest`: that, or the one after it, which is not finite.
  QKERN_ISA_TAG static constexpr std::uint32_t overflow_code(Overflow overflow) noexcept {
    return detail::saturates(overflow, Kind == Specials::TopNan) || Kind == Specials::None ? highest : highest + 1U;
  }

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding rule = {}) noexcept {
    using namespace detail;
    const std::uint32_t rounded = NarrowFloat<MantissaBits, bias>::code_of(magnitude_bits(value));
    const std::uint32_t code = is_nan(value) ? nan : rounded > highest ? overflow_code(rule.overflow) : rounded;
    const bool is_negative = (bits_of(value) & f32_sign) != 0 && (code != 0 || Kind != Specials::UnsignedZero);
    return static_cast<Storage>(is_negative ? code | sign : code);
  }

  QKERN_ISA_TAG static constexpr float decode(Storage stored, Affine = {}) noexcept {
    using namespace detail;
    const std::uint32_t code = stored & (sign - 1);
    std::uint32_t magnitude = NarrowFloat<MantissaBits, bias>::magnitude_of(code);
    if (code > highest) magnitude = Kind == Specials::Ieee && code == highest + 1U ? f32_infinity : f32_quiet_nan;
    if (Kind == Specials::UnsignedZero && stored == nan) magnitude = f32_quiet_nan;
    return float_of((stored & sign) != 0 ? magnitude | f32_sign : magnitude);
  }
};

/// The format with a scale: `cast(x / scale)`, and `value * scale`.
template <class Base>
struct Scaled : Base {
  using Storage = typename Base::Storage;
  using Format = Scaled;
  using Unscaled = Base;

  /// ONNX adds a zero point of 0 to fp4, though not to fp8. That turns -0 into +0.
  static constexpr bool adds_zero = Base::specials == Specials::None;

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine affine = {}, Rounding rule = {}) noexcept {
    using namespace detail;
    const float steps = to_steps_in_any_mode(value, affine, rule);
    const std::uint32_t magnitude = magnitude_bits(steps);
    // A NaN keeps the input's sign, since CPUs differ on that of a computed one.
    const std::uint32_t sign = adds_zero && magnitude == 0 ? 0 : bits_of(is_nan(steps) ? value : steps) & f32_sign;
    return Base::encode(float_of(magnitude | sign), {}, rule);
  }

  QKERN_ISA_TAG static constexpr float decode(Storage stored, Affine affine = {}) noexcept {
    using namespace detail;
    const float value = Base::decode(stored);
    const float scaled = from_steps_in_any_mode(value, affine);
    return is_nan(scaled) ? float_of(bits_of(value) | f32_quiet_nan) : scaled;  // As for infinity times 0.
  }
};

/// `2^(code - 127)`, where 255 is NaN. It has no sign and no zero: the sign is dropped, and zero takes the least code.
struct ExponentOnly {
  using Storage = std::uint8_t;
  using Format = ExponentOnly;
  static constexpr bool quantized = false;
  static constexpr Storage lowest = 0;
  static constexpr Storage highest = 254;
  static constexpr Storage nan = 255;
  static constexpr std::uint32_t least = 0x0040'0000;  // 2^-127, which is subnormal in f32.

  /// Added to a normal f32's bits, this carries into the exponent exactly when the value rounds up.
  QKERN_ISA_TAG static constexpr std::uint32_t carry(ExponentRounding rule) noexcept {
    return rule == ExponentRounding::Up ? 0x7f'ffff : rule == ExponentRounding::Nearest ? 0x40'0000 : 0;
  }

  /// The greatest magnitude that takes code 0. Just above `least`, the fraction has one bit fewer.
  QKERN_ISA_TAG static constexpr std::uint32_t last_of_zero(ExponentRounding rule) noexcept {
    return 2 * least - 1 - carry(rule) / 2;
  }

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding rule = {}) noexcept {
    const std::uint32_t magnitude = detail::magnitude_bits(value);
    if (detail::is_nan(value)) return nan;
    if (magnitude <= last_of_zero(rule.exponent)) return 0;
    const auto code = static_cast<Storage>((magnitude + carry(rule.exponent)) >> 23);
    return code == nan && rule.overflow == Overflow::Saturate ? highest : code;
  }

  QKERN_ISA_TAG static constexpr float decode(Storage code, Affine = {}) noexcept {
    return detail::float_of(code == nan ? detail::f32_quiet_nan : code == 0 ? least : std::uint32_t{code} << 23);
  }
};

}  // namespace qkern::detail_formats
