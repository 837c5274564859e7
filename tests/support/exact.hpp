// What each type should hold, by f64 arithmetic from the specifications. It shares no code with the codecs.
// An f64 product or quotient of two f32 values, rounded again to f32, is the correctly rounded f32 result.
#pragma once

#include <qkern/core/data_type.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/core/rounding.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace qkern::test {

/// An element's bytes, as a little-endian number.
using Bits = std::uint32_t;

struct Spec {
  DataType type;
  const char* name;
  std::size_t bytes;  // 1 for a packed type.
  double lowest = 0;  // Of a quantized type.
  double highest = 0;
  std::size_t bits = 8 * bytes;

  [[nodiscard]] bool quantized() const { return lowest < highest; }
  [[nodiscard]] bool is_mini_float() const { return DataType::Float8E4M3FN <= type && type <= DataType::Float4E2M1; }
  [[nodiscard]] bool takes_scale() const { return quantized() || is_mini_float(); }
};

inline constexpr std::array<Spec, 21> specs = {{
    {DataType::Float32, "Float32", 4},
    {DataType::Float16, "Float16", 2},
    {DataType::BFloat16, "BFloat16", 2},
    {DataType::QAsymmU8, "QAsymmU8", 1, 0, 255},
    {DataType::QAsymmS8, "QAsymmS8", 1, -128, 127},
    {DataType::QSymmS8, "QSymmS8", 1, -128, 127},
    {DataType::QSymmS16, "QSymmS16", 2, -32768, 32767},
    {DataType::QAsymmS16, "QAsymmS16", 2, -32768, 32767},
    {DataType::Signed32, "Signed32", 4, -2147483648.0, 2147483647.0},
    {DataType::Boolean, "Boolean", 1},
    {DataType::QAsymmU16, "QAsymmU16", 2, 0, 65535},
    {DataType::QAsymmU4, "QAsymmU4", 1, 0, 15, 4},
    {DataType::QAsymmS4, "QAsymmS4", 1, -8, 7, 4},
    {DataType::QAsymmU2, "QAsymmU2", 1, 0, 3, 2},
    {DataType::QAsymmS2, "QAsymmS2", 1, -2, 1, 2},
    {DataType::Float8E4M3FN, "Float8E4M3FN", 1},
    {DataType::Float8E4M3FNUZ, "Float8E4M3FNUZ", 1},
    {DataType::Float8E5M2, "Float8E5M2", 1},
    {DataType::Float8E5M2FNUZ, "Float8E5M2FNUZ", 1},
    {DataType::Float4E2M1, "Float4E2M1", 1, 0, 0, 4},
    {DataType::Float8E8M0, "Float8E8M0", 1},
}};

inline const Spec& spec_of(DataType type) { return specs.at(static_cast<std::size_t>(type)); }

/// Through a volatile, since g++ 12 can drop a narrowing that is widened again when it vectorizes.
inline double to_f32(double value) {
  const volatile auto narrowed = static_cast<float>(value);
  return narrowed;
}

inline Bits code_bits(const Spec& spec, double code) {
  return static_cast<Bits>(static_cast<std::int64_t>(code) & ((std::int64_t{1} << spec.bits) - 1));
}

inline double rounded(double value, Ties ties) {
  return ties == Ties::ToEven ? std::nearbyint(value) : std::round(value);
}

/// The 16-bit float with `mantissa` fraction bits that is nearest to a number.
inline Bits nearest_half(double value, int mantissa) {
  const int bias = (1 << (14 - mantissa)) - 1;
  const Bits sign = std::signbit(value) ? 0x8000 : 0;
  const double infinite = (2 * bias + 1) << mantissa;
  if (std::isinf(value)) return sign | static_cast<Bits>(infinite);
  const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
  const double units = std::nearbyint(std::ldexp(std::abs(value), mantissa - exponent));
  return sign | static_cast<Bits>(std::min(((exponent + bias - 1) << mantissa) + units, infinite));
}

inline float exact_f16_value(Bits bits) {
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const Bits fraction = bits & 1023;
  const Bits sign = (bits & 0x8000) << 16;
  if (exponent == 31) return std::bit_cast<float>(sign | (fraction == 0 ? 0x7f800000 : 0x7fc00000 | fraction << 13));
  const double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return static_cast<float>(sign != 0 ? -magnitude : magnitude);
}

/// The facts that define a float of 8 bits or fewer.
struct MiniSpec {
  int mantissa;
  int bias;
  Bits sign;
  double largest;
  Bits nan;       // The sign's own bit, where NaN takes the place of -0.
  Bits overflow;  // What a value beyond `largest` becomes unless it saturates.
};

inline MiniSpec mini_spec(DataType type) {
  switch (type) {
    case DataType::Float8E4M3FN: return {3, 7, 0x80, 448, 0x7f, 0x7f};
    case DataType::Float8E4M3FNUZ: return {3, 8, 0x80, 240, 0x80, 0x80};
    case DataType::Float8E5M2: return {2, 15, 0x80, 57344, 0x7f, 0x7c};
    case DataType::Float8E5M2FNUZ: return {2, 16, 0x80, 57344, 0x80, 0x80};
    default: return {1, 1, 0x8, 6, 0x8, 0x7};
  }
}

inline float mini_value(DataType type, Bits bits) {
  const MiniSpec spec = mini_spec(type);
  const Bits code = bits & (spec.sign - 1);
  const int exponent = static_cast<int>(code >> spec.mantissa);
  const double fraction = std::ldexp(code & ((1U << spec.mantissa) - 1), -spec.mantissa);
  double value = exponent == 0 ? std::ldexp(fraction, 1 - spec.bias) : std::ldexp(1 + fraction, exponent - spec.bias);
  if (value > spec.largest || bits == (spec.nan == 0x80 ? 0x80 : ~Bits{0}))
    value = code == 0x7c ? HUGE_VAL : std::nan("");
  return static_cast<float>(std::copysign(value, (bits & spec.sign) != 0 ? -1 : 1));
}

inline Bits nearest_mini(DataType type, double magnitude, bool negative, Overflow overflow) {
  if (overflow == Overflow::SaturateE4M3FN && type == DataType::Float8E4M3FN) overflow = Overflow::Saturate;
  const MiniSpec spec = mini_spec(type);
  const Bits sign = negative ? spec.sign : 0;
  if (std::isnan(magnitude)) return sign | spec.nan;
  if (overflow == Overflow::Saturate) magnitude = std::min(magnitude, spec.largest);
  magnitude = std::min(magnitude, 2 * spec.largest);
  const int exponent = magnitude == 0 ? 1 - spec.bias : std::max(std::ilogb(magnitude), 1 - spec.bias);
  const double units = std::nearbyint(std::ldexp(magnitude, spec.mantissa - exponent));
  if (std::ldexp(units, exponent - spec.mantissa) > spec.largest) return sign | spec.overflow;
  if (units == 0 && spec.nan == 0x80) return 0;
  return sign | static_cast<Bits>(((exponent + spec.bias - 1) << spec.mantissa) + units);
}

inline Bits nearest_power(double magnitude, Rounding rule) {
  if (std::isnan(magnitude)) return 255;
  const double bounded = std::clamp(magnitude, 0x1p-127, 0x1p128);
  const double mantissa = std::ldexp(bounded, -std::ilogb(bounded));
  const bool up = rule.exponent == ExponentRounding::Up ? mantissa > 1
                                                        : rule.exponent == ExponentRounding::Nearest && mantissa >= 1.5;
  return static_cast<Bits>(
      std::min(std::ilogb(bounded) + 127 + (up ? 1 : 0), rule.overflow == Overflow::Saturate ? 254 : 255));
}

/// The nearest value of f32, f16 or bf16.
inline double to_type(DataType type, double value) {
  if (type == DataType::Float32 || std::isnan(value)) return to_f32(value);
  return type == DataType::Float16 ? exact_f16_value(nearest_half(value, 10))
                                   : std::bit_cast<float>(nearest_half(value, 7) << 16);
}

inline double exact_steps(double x, Affine affine, Rounding rule) {
  const DataType type = affine.scale_type;
  const double scale = to_type(type, affine.scale);
  if (scale == 0) return 0;
  const double reciprocal = to_type(type, 1 / scale);
  if (rule.scaling == Scaling::Divide || std::isinf(reciprocal)) return to_type(type, to_type(type, x) / scale);
  return to_type(rule.input_type == type ? type : DataType::Float32, x * reciprocal);
}

inline Bits exact_encode(DataType type, float value, Affine affine = {}, Rounding rule = {}) {
  const Bits bits = std::bit_cast<Bits>(value);
  const Bits sign = bits >> 31 << 15;
  switch (type) {
    case DataType::Float32: return bits;
    case DataType::Float16: return std::isnan(value) ? sign | 0x7e00 | (bits >> 13 & 1023) : nearest_half(value, 10);
    case DataType::BFloat16: return std::isnan(value) ? sign | 0x7fc0 : nearest_half(value, 7);
    case DataType::Boolean: return value != 0 ? 1 : 0;
    case DataType::Float8E8M0: return nearest_power(std::abs(double{value}), rule);
    default: break;
  }
  const Spec& spec = spec_of(type);
  const double steps = exact_steps(value, affine, rule);
  if (spec.is_mini_float()) {
    const bool loses_sign = type == DataType::Float4E2M1 && steps == 0;  // ONNX adds a zero point of 0 to it.
    const bool negative = std::isnan(steps) ? sign != 0 : std::signbit(steps);
    return nearest_mini(type, std::abs(steps), negative && !loses_sign, rule.overflow);
  }
  const double code = (std::isnan(steps) ? 0 : rounded(steps, rule.ties)) + affine.zero_point;
  return code_bits(spec, std::clamp(code, spec.lowest + (affine.is_narrow ? 1 : 0), spec.highest));
}

/// What `cast` stores, which differs only in that fp4 keeps the sign of zero.
inline Bits exact_cast(DataType type, float value, Rounding rule = {}) {
  if (!spec_of(type).is_mini_float()) return exact_encode(type, value, {}, rule);
  return nearest_mini(type, std::abs(double{value}), std::signbit(value), rule.overflow);
}

inline float exact_decode(DataType type, Bits bits, Affine affine = {}) {
  switch (type) {
    case DataType::Float32: return std::bit_cast<float>(bits);
    case DataType::Float16: return exact_f16_value(bits);
    case DataType::BFloat16: return std::bit_cast<float>(bits << 16);
    case DataType::Boolean: return bits != 0 ? 1.0f : 0.0f;
    case DataType::Float8E8M0: return bits == 255 ? std::nanf("") : std::ldexp(1.0f, static_cast<int>(bits) - 127);
    default: break;
  }
  const Spec& spec = spec_of(type);
  const double scale = to_type(affine.scale_type, affine.scale);
  if (spec.is_mini_float()) {
    const double value = mini_value(type, bits);
    return static_cast<float>(std::isnan(value * scale) ? std::copysign(std::nan(""), value) : value * scale);
  }
  const double code = bits > spec.highest ? bits - (spec.highest - spec.lowest + 1) : bits;
  return static_cast<float>(to_f32(code - affine.zero_point) * scale);
}

}  // namespace qkern::test
