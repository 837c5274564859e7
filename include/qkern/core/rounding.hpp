#pragma once

#include <qkern/core/data_type.hpp>
#include <qkern/core/float_bits.hpp>

#include <cstdint>

namespace qkern {

/// How a real value is measured in steps. The two differ in the last bit, which decides values near a tie.
/// A scale of 0 gives 0 steps.
enum class Scaling : std::uint8_t {
  /// `x / scale`. As in ONNX Runtime, x and the quotient are each rounded to the scale's type.
  Divide,
  /// `x * (1 / scale)`. As in torchao, the reciprocal is rounded to the scale's type, and so is the product if x has
  /// that type too. Where the reciprocal would overflow, it divides.
  Reciprocal,
};

/// Where a value halfway between two integers goes.
enum class Ties : std::uint8_t {
  ToEven,        ///< 2.5 becomes 2.
  AwayFromZero,  ///< 2.5 becomes 3.
};

/// How `requantize` gets from one tensor's codes to another's.
enum class Rescaling : std::uint8_t {
  ThroughFloat,      ///< Dequantize to f32, and then quantize.
  FixedPointDouble,  ///< An integer multiplier and shift, each rounded, as in gemmlowp and TFLite.
  FixedPointSingle,  ///< The same with one rounding, as in TFLite built with TFLITE_SINGLE_ROUNDING.
  Xnnpack,           ///< The fixed-point rule that LiteRT's default kernels pick for the two types.
};

/// What an 8-bit float does with a value beyond its range.
enum class Overflow : std::uint8_t {
  Saturate,        ///< It takes the largest finite value, and so does infinity.
  NotFinite,       ///< It takes infinity if the type has one, and else NaN.
  SaturateE4M3FN,  ///< `Saturate` for `Float8E4M3FN`, and `NotFinite` for the other types.
};

/// Which power of two an e8m0 takes.
enum class ExponentRounding : std::uint8_t {
  Up,       ///< 1.1 becomes 2.
  Nearest,  ///< 1.1 becomes 1, and ties go up.
  Down,     ///< 1.9 becomes 1.
};

/// How real values become codes. The ties of a float type always go to even.
struct alignas(8) Rounding {                         // So that it moves as one word, which a small call notices.
  Scaling scaling = Scaling::Divide;                 ///< Applied first.
  Ties ties = Ties::ToEven;                          ///< Applied before the zero point is added.
  Rescaling rescaling = Rescaling::ThroughFloat;     ///< For `requantize` alone.
  Overflow overflow = Overflow::Saturate;            ///< For the 8-bit floats alone.
  ExponentRounding exponent = ExponentRounding::Up;  ///< For e8m0 alone.
  DataType input_type = DataType::Float32;  ///< The type of x, for `Scaling`. `quantize` takes it from its input.
};

/// Each runtime's rule.
namespace rounding {
/// ONNX and ONNX Runtime. The default.
inline constexpr Rounding onnx{Scaling::Divide, Ties::ToEven};
/// The reference kernels of TFLite and LiteRT.
inline constexpr Rounding tflite_reference{Scaling::Divide, Ties::AwayFromZero, Rescaling::FixedPointDouble};
/// Arm NN's reference back end.
inline constexpr Rounding armnn{Scaling::Divide, Ties::AwayFromZero};
/// PyTorch.
inline constexpr Rounding pytorch{
    .scaling = Scaling::Reciprocal, .overflow = Overflow::SaturateE4M3FN, .exponent = ExponentRounding::Nearest};
/// XNNPACK, which is what TFLite and LiteRT run by default.
inline constexpr Rounding xnnpack{Scaling::Reciprocal, Ties::ToEven, Rescaling::Xnnpack};
}  // namespace rounding

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

constexpr bool saturates(Overflow overflow, bool is_e4m3fn) {
  return overflow == Overflow::Saturate || (overflow == Overflow::SaturateE4M3FN && is_e4m3fn);
}

/// The nearest integer, saturated to half of `Integer`'s range so that a zero point can be added. NaN gives 0.
template <class Integer, class Real>
constexpr Integer round_to(Real value, Ties ties) {
  constexpr Integer limit = Integer{1} << (8 * sizeof(Integer) - 2);
  if (value != value) return 0;
  if (value >= static_cast<Real>(limit)) return limit;
  if (value <= -static_cast<Real>(limit)) return -limit;

  const auto whole = static_cast<Integer>(value);
  const Real fraction = value - static_cast<Real>(whole);  // Exact.
  const Real distance = fraction < 0 ? -fraction : fraction;
  const bool tie_goes_away = ties == Ties::AwayFromZero || whole % 2 != 0;
  const bool goes_away = distance > Real{0.5} || (distance == Real{0.5} && tie_goes_away);
  return goes_away ? whole + (value < 0 ? -1 : 1) : whole;
}

}  // namespace qkern::inline QKERN_ISA::detail
