#include "tensor.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace conformance {
namespace {

using qkern::DataType;
using Kind = Format::Kind;

constexpr auto formats = std::to_array<Format>({
    {"f32", DataType::Float32, 32, Kind::Ieee, 23, 127},
    {"f16", DataType::Float16, 16, Kind::Ieee, 10, 15},
    {"bf16", DataType::BFloat16, 16, Kind::Ieee, 7, 127},
    {"f8e4m3fn", DataType::Float8E4M3FN, 8, Kind::TopNan, 3, 7},
    {"f8e4m3fnuz", DataType::Float8E4M3FNUZ, 8, Kind::MinusZeroNan, 3, 8},
    {"f8e5m2", DataType::Float8E5M2, 8, Kind::Ieee, 2, 15},
    {"f8e5m2fnuz", DataType::Float8E5M2FNUZ, 8, Kind::MinusZeroNan, 2, 16},
    {"f8e8m0", DataType::Float8E8M0, 8, Kind::PowerOfTwo, 0, 127},
    {"f4e2m1", DataType::Float4E2M1, 4, Kind::Finite, 1, 1},
    {"u8", DataType::QAsymmU8, 8, Kind::Unsigned},
    {"i8", DataType::QAsymmS8, 8, Kind::Signed},
    {"u16", DataType::QAsymmU16, 16, Kind::Unsigned},
    {"i16", DataType::QAsymmS16, 16, Kind::Signed},
    {"i32", DataType::Signed32, 32, Kind::Signed},
    {"u4", DataType::QAsymmU4, 4, Kind::Unsigned},
    {"i4", DataType::QAsymmS4, 4, Kind::Signed},
    {"u2", DataType::QAsymmU2, 2, Kind::Unsigned},
    {"i2", DataType::QAsymmS2, 2, Kind::Signed},
    {"bool", DataType::Boolean, 8, Kind::Unsigned},
});

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

double decode(const Format& format, std::uint32_t code) {
  const std::uint32_t sign_bit = 1u << (format.bits - 1);
  const std::uint32_t magnitude = code & (sign_bit - 1);
  const std::uint32_t hidden_bit = 1u << format.mantissa_bits;
  const double sign = code >= sign_bit ? -1 : 1;

  if (format.kind == Kind::Unsigned) return code;
  if (format.kind == Kind::Signed) return static_cast<double>(magnitude) - (code & sign_bit);
  if (format.kind == Kind::PowerOfTwo) {
    return code == 255 ? nan : std::ldexp(1.0, static_cast<int>(code) - format.exponent_bias);
  }
  if (format.kind == Kind::TopNan && magnitude == sign_bit - 1) return nan;
  if (format.kind == Kind::MinusZeroNan && code == sign_bit) return nan;
  if (format.kind == Kind::Ieee && magnitude >= sign_bit - hidden_bit) {
    return magnitude == sign_bit - hidden_bit ? sign * infinity : nan;
  }

  const auto exponent = static_cast<int>(magnitude / hidden_bit);
  const std::uint32_t mantissa = magnitude % hidden_bit;
  const double significand = exponent == 0 ? 2 * mantissa : hidden_bit + mantissa;
  return sign * std::ldexp(significand, exponent - format.exponent_bias - format.mantissa_bits);
}

}  // namespace

const Format& format_named(std::string_view name) {
  for (const Format& format : formats) {
    if (format.name == name) return format;
  }
  throw std::runtime_error("unsupported dtype '" + std::string(name) + "'");
}

std::size_t Tensor::size() const {
  constexpr auto limit = static_cast<std::int64_t>(std::numeric_limits<std::size_t>::max() / 64);
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw std::runtime_error("an extent is negative");
    if (extent > 0 && count > limit / extent) throw std::runtime_error("the shape is too large");
    count *= extent;
  }
  return static_cast<std::size_t>(count);
}

std::uint32_t Tensor::bits_at(std::size_t index) const {
  std::uint32_t code = 0;
  for (std::size_t bit = 0; bit < format->bits; ++bit) {
    const std::size_t place = index * format->bits + bit;
    code |= (std::uint32_t{bytes[place / 8]} >> place % 8 & 1u) << bit;
  }
  return code;
}

double Tensor::value_at(std::size_t index) const { return decode(*format, bits_at(index)); }

double Tensor::scalar() const {
  if (size() != 1) throw std::runtime_error("a scalar operand has " + std::to_string(size()) + " elements");
  return value_at(0);
}

Tensor make_codes(const Format& format, const std::vector<std::int32_t>& codes) {
  Tensor tensor{&format, {static_cast<std::int64_t>(codes.size())}, {}};
  tensor.bytes.resize(tensor.needed_bytes());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    for (std::size_t bit = 0; bit < format.bits; ++bit) {
      const std::size_t place = i * format.bits + bit;
      tensor.bytes[place / 8] |= static_cast<std::uint8_t>((codes[i] >> bit & 1) << place % 8);
    }
    if (tensor.value_at(i) != codes[i]) {
      throw std::runtime_error(std::to_string(codes[i]) + " does not fit in " + std::string(format.name));
    }
  }
  return tensor;
}

}  // namespace conformance
