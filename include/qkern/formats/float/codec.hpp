// The formats that hold real values directly, with no scale or zero point.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/core/narrow_float.hpp>
#include <qkern/core/quantization.hpp>

#include <cstdint>
#include <limits>

// Bases of the built-in codecs. They are not in `detail`, whose name depends on compiler flags while `Codec`'s does
// not.
namespace qkern::detail_formats {

struct Float32 {
  using Storage = float;
  using Format = Float32;
  static constexpr bool quantized = false;
  static constexpr Storage lowest = std::numeric_limits<float>::lowest();
  static constexpr Storage highest = std::numeric_limits<float>::max();

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding = {}) noexcept { return value; }
  QKERN_ISA_TAG static constexpr float decode(Storage value, Affine = {}) noexcept { return value; }
};

/// NaN becomes quiet and keeps its sign and top payload bits, as in the x86 and Arm conversion instructions.
struct Float16 {
  using Storage = std::uint16_t;
  using Format = Float16;
  static constexpr bool quantized = false;
  static constexpr Storage lowest = 0xfbff;
  static constexpr Storage highest = 0x7bff;

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding = {}) noexcept {
    using namespace detail;
    const std::uint32_t magnitude = magnitude_bits(value);
    const std::uint32_t half = is_nan(value)
                                   ? f16::quiet_nan | ((magnitude >> f16::Finite::dropped_bits) & f16::mantissa)
                                   : static_cast<std::uint32_t>(lesser(f16::Finite::code_of(magnitude), f16::infinity));
    return static_cast<Storage>(((bits_of(value) >> 16) & f16::sign) | half);
  }

  QKERN_ISA_TAG static constexpr float decode(Storage half, Affine = {}) noexcept {
    using namespace detail;
    const std::uint32_t magnitude = half & (f16::sign - 1U);
    std::uint32_t bits = f16::Finite::magnitude_of(magnitude);
    if (magnitude == f16::infinity) bits = f32_infinity;
    if (magnitude > f16::infinity) bits |= f32_quiet_nan;
    return float_of(((std::uint32_t{half} << 16) & f32_sign) | bits);
  }
};

/// NaN becomes 0x7fc0 with its sign, as in ONNX Runtime.
struct BFloat16 {
  using Storage = std::uint16_t;
  using Format = BFloat16;
  static constexpr bool quantized = false;
  static constexpr Storage lowest = 0xff7f;
  static constexpr Storage highest = 0x7f7f;

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding = {}) noexcept {
    using namespace detail;
    const std::uint32_t bits = is_nan(value) ? (bits_of(value) & f32_sign) | f32_quiet_nan : bits_of(value);
    return static_cast<Storage>(shift_to_nearest_even(bits, 16));
  }

  QKERN_ISA_TAG static constexpr float decode(Storage half, Affine = {}) noexcept {
    return detail::float_of(std::uint32_t{half} << 16);
  }
};

/// Anything but zero is true, NaN included.
struct Boolean {
  using Storage = std::uint8_t;
  using Format = Boolean;
  static constexpr bool quantized = false;
  static constexpr Storage lowest = 0;
  static constexpr Storage highest = 1;

  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine = {}, Rounding = {}) noexcept {
    return detail::magnitude_bits(value) != 0 ? 1 : 0;
  }

  QKERN_ISA_TAG static constexpr float decode(Storage flag, Affine = {}) noexcept { return flag != 0 ? 1.0f : 0.0f; }
};

}  // namespace qkern::detail_formats
