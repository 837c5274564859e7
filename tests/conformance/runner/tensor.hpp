// The tensors of a case. Their elements are read here with no help from qkern, which is what is on trial.
#pragma once

#include <qkern/core/data_type.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace conformance {

/// One `dtype` of the file format.
struct Format {
  /// The floats differ in which of their codes are not numbers.
  enum class Kind : std::uint8_t {
    Unsigned,
    Signed,
    Ieee,          ///< The top exponent holds the infinities and NaNs.
    TopNan,        ///< The largest magnitude is NaN.
    MinusZeroNan,  ///< NaN takes the place of -0.
    Finite,        ///< Every code is a number.
    PowerOfTwo,    ///< No sign and no zero. The largest code is NaN.
  };

  std::string_view name;
  qkern::DataType type;
  std::size_t bits;
  Kind kind;
  int mantissa_bits = 0;
  int exponent_bias = 0;

  bool is_integer() const { return kind == Kind::Unsigned || kind == Kind::Signed; }
};

/// Throws if there is no such `dtype`.
const Format& format_named(std::string_view name);

/// Dense, row-major and little-endian.
struct Tensor {
  const Format* format;
  std::vector<std::int64_t> shape;
  std::vector<std::uint8_t> bytes;

  /// The number of elements. Throws if an extent is negative, or the product is huge.
  std::size_t size() const;
  /// How many bytes the shape calls for.
  std::size_t needed_bytes() const { return (size() * format->bits + 7) / 8; }

  std::uint32_t bits_at(std::size_t index) const;
  /// The real value of a float, or the code of an integer.
  double value_at(std::size_t index) const;
  /// The value of a tensor that must have one element.
  double scalar() const;

  template <class Number>
  std::vector<Number> values() const {
    std::vector<Number> result(size());
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = static_cast<Number>(value_at(i));
    return result;
  }
};

/// A tensor whose bytes are those of `elements`.
template <class Element>
Tensor make_tensor(std::string_view dtype, const std::vector<std::int64_t>& shape,
                   const std::vector<Element>& elements) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(elements.data());
  return {&format_named(dtype), shape, {bytes, bytes + elements.size() * sizeof(Element)}};
}

/// A tensor of rank 1 in an integer format, which may be packed. Throws if a code does not fit.
Tensor make_codes(const Format& format, const std::vector<std::int32_t>& codes);

}  // namespace conformance
