// Quantize, dequantize, requantize and cast. They differ only in the types that they accept.
#pragma once

#include <qkern/kernels/checks.hpp>
#include <qkern/kernels/drivers/convert.hpp>
#include <qkern/reference/convert.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The kernel that converts between two kinds of type.
enum class Conversion : std::uint8_t { Cast, Quantize, Dequantize, Requantize };

constexpr Conversion conversion_between(const TypeFacts& in, const TypeFacts& out) {
  if (in.quantized) return out.quantized ? Conversion::Requantize : Conversion::Dequantize;
  return out.quantized ? Conversion::Quantize : Conversion::Cast;
}

constexpr const char* kernel_name(Conversion conversion) {
  constexpr std::array names = {"cast", "quantize", "dequantize", "requantize"};
  return names[static_cast<std::size_t>(conversion)];
}

inline bool check_conversion(Checks& check, Conversion called, const TypeFacts& in, const TypeFacts& out) {
  const Conversion needed = conversion_between(in, out);
  return called == needed || check.refuse({"in is ", in.name, " and out is ", out.name, "; use ", kernel_name(needed)});
}

inline Status run_convert(Conversion conversion, const Source& in, const Sink& out, const Context& context) {
  Checks check(kernel_name(conversion));
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_conversion(check, conversion, in.type, out.type)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  is_simd(check.target()) ? driver::convert(in, out, check.target()) : reference::convert(in, out);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Turns real values into codes: `clamp(round(x / scale) + zero_point)`. NaN gives the zero point.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>, "qkern::quantize: the input is already quantized; use requantize");
  static_assert(detail::MayBeQuantized<Out>, "qkern::quantize: the output is not a quantized type; use cast");
  return detail::run_convert(detail::Conversion::Quantize, detail::source(in), detail::sink(out, rule), context);
}

/// `quantize` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, const Context& context) noexcept {
  return quantize(in, out, rounding::onnx, context);
}

/// Turns codes into real values: `float(code - zero_point) * scale`, then narrowed to the output's type.
template <TensorView In, TensorView Out>
Status dequantize(const In& in, const Out& out, const Context& context = {}) noexcept {
  static_assert(detail::MayBeQuantized<In>, "qkern::dequantize: the input is not a quantized type; use cast");
  static_assert(detail::MayBeUnquantized<Out>, "qkern::dequantize: the output is a quantized type; use requantize");
  return detail::run_convert(detail::Conversion::Dequantize, detail::source(in), detail::sink(out, rounding::onnx),
                             context);
}

/// Dequantizes to f32 and quantizes again, in one pass.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeQuantized<In>, "qkern::requantize: the input is not a quantized type; use quantize");
  static_assert(detail::MayBeQuantized<Out>, "qkern::requantize: the output is not a quantized type; use dequantize");
  return detail::run_convert(detail::Conversion::Requantize, detail::source(in), detail::sink(out, rule), context);
}

/// `requantize` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Context& context) noexcept {
  return requantize(in, out, rounding::onnx, context);
}

/// Converts between the types that have no scale: the floats and Boolean. Ties go to even.
template <TensorView In, TensorView Out>
Status cast(const In& in, const Out& out, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>,
                "qkern::cast: the input is a quantized type; use dequantize or requantize");
  static_assert(detail::MayBeUnquantized<Out>,
                "qkern::cast: the output is a quantized type; use quantize or requantize");
  return detail::run_convert(detail::Conversion::Cast, detail::source(in), detail::sink(out, rounding::onnx), context);
}

}  // namespace qkern::inline QKERN_ISA
