// What each type should hold, by f64 arithmetic from the specifications. It shares no code with the codecs.
// An f64 product or quotient of two f32 values, rounded again to f32, is the correctly rounded f32 result.
#pragma once

#include <qkern/codec/rounding.hpp>
#include <qkern/core/data_type.hpp>
#include <qkern/core/quantization.hpp>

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
  std::size_t bytes;
  double lowest = 0;  // Of a quantized type.
  double highest = 0;

  [[nodiscard]] bool quantized() const { return lowest < highest; }
};

inline constexpr std::array<Spec, 10> specs = {{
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
}};

inline const Spec& spec_of(DataType type) { return specs.at(static_cast<std::size_t>(type)); }

/// Through a volatile, since g++ 12 can drop a narrowing that is widened again when it vectorizes.
inline double to_f32(double value) {
  const volatile auto narrowed = static_cast<float>(value);
  return narrowed;
}

inline Bits code_bits(const Spec& spec, double code) {
  return static_cast<Bits>(static_cast<std::int64_t>(code) & ((std::int64_t{1} << (8 * spec.bytes)) - 1));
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

inline Bits exact_encode(DataType type, float value, Affine affine = {}, Rounding rule = {}) {
  const Bits bits = std::bit_cast<Bits>(value);
  const Bits sign = bits >> 31 << 15;
  switch (type) {
    case DataType::Float32: return bits;
    case DataType::Float16: return std::isnan(value) ? sign | 0x7e00 | (bits >> 13 & 1023) : nearest_half(value, 10);
    case DataType::BFloat16: return std::isnan(value) ? sign | 0x7fc0 : nearest_half(value, 7);
    case DataType::Boolean: return value != 0 ? 1 : 0;
    default: break;
  }
  const Spec& spec = spec_of(type);
  const double x = value;
  const double scale = affine.scale;
  const double steps = to_f32(rule.scaling == Scaling::Divide ? x / scale : x * to_f32(1 / scale));
  if (std::isnan(steps)) return code_bits(spec, affine.zero_point);
  return code_bits(spec, std::clamp(rounded(steps, rule.ties) + affine.zero_point, spec.lowest, spec.highest));
}

inline float exact_decode(DataType type, Bits bits, Affine affine = {}) {
  switch (type) {
    case DataType::Float32: return std::bit_cast<float>(bits);
    case DataType::Float16: return exact_f16_value(bits);
    case DataType::BFloat16: return std::bit_cast<float>(bits << 16);
    case DataType::Boolean: return bits != 0 ? 1.0f : 0.0f;
    default: break;
  }
  const Spec& spec = spec_of(type);
  const double code = bits > spec.highest ? bits - (spec.highest - spec.lowest + 1) : bits;
  return static_cast<float>(to_f32(code - affine.zero_point) * static_cast<double>(affine.scale));
}

}  // namespace qkern::test
