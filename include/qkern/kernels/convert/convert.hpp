// Quantize, dequantize and cast, and the f32 route of requantize. They differ only in the types that they accept.
#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/kernels/convert/driver.hpp>
#include <qkern/kernels/convert/reference.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The kernel that converts between two kinds of type.
enum class Conversion : std::uint8_t { Cast, Quantize, Dequantize, Requantize };

/// An 8-bit or 4-bit float serves as codes, or, while it has no scale, as real values.
template <class Byte>
bool can_hold(const Tensor<Byte>& tensor, bool codes) {
  return codes ? tensor.type.takes_scale : !tensor.type.quantized && is_identity(tensor.info.quantization);
}

constexpr const char* kernel_name(Conversion conversion) {
  constexpr std::array names = {"cast", "quantize", "dequantize", "requantize"};
  return names[static_cast<std::size_t>(conversion)];
}

inline bool check_conversion(Checks& check, Conversion called, const Source& in, const Sink& out) {
  const bool reads_codes = called == Conversion::Dequantize || called == Conversion::Requantize;
  const bool writes_codes = called == Conversion::Quantize || called == Conversion::Requantize;
  if (can_hold(in, reads_codes) && can_hold(out, writes_codes)) return true;
  const auto needed = static_cast<Conversion>((can_hold(in, false) ? 0 : 2) + (can_hold(out, false) ? 0 : 1));
  const auto note = [](const auto& tensor) {
    return tensor.type.quantized || can_hold(tensor, false) ? "" : " with a scale";
  };
  return check.refuse(
      {"in is ", in.type.name, note(in), " and out is ", out.type.name, note(out), "; use ", kernel_name(needed)});
}

template <auto Driver = &driver::convert>
Status run_convert(Conversion conversion, const Source& in, const Sink& out, const Context& context) {
  Checks check(kernel_name(conversion));
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_conversion(check, conversion, in, out) || !check.converts(in, out)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload<detail_backend::Convert>(check, context, nullptr, in, out, out.rounding)) return check.status();
  is_simd(check.target()) ? Driver(in, out, check.target(), context.executor) : reference::convert(in, out);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Turns real values into codes: `clamp(round(x / scale) + zero_point)`. NaN gives the zero point.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>, "qkern::quantize: the input is already quantized; use requantize");
  static_assert(detail::MayBeQuantized<Out>, "qkern::quantize: the output is not a quantized type; use cast");
  rule.input_type = in.info().type;
  return detail::run_convert(detail::Conversion::Quantize, detail::source(in), detail::sink(out, rule), context);
}

/// `quantize` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, const Context& context) noexcept {
  return quantize(in, out, rounding::onnx, context);
}

/// Turns codes into real values: `float(code - zero_point) * scale`, then narrowed to the output's type.
/// `rule` matters only when that is an 8-bit float.
template <TensorView In, TensorView Out>
Status dequantize(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeQuantized<In>, "qkern::dequantize: the input is not a quantized type; use cast");
  static_assert(detail::MayBeUnquantized<Out>, "qkern::dequantize: the output is a quantized type; use requantize");
  return detail::run_convert(detail::Conversion::Dequantize, detail::source(in),
                             detail::sink<detail::Scale::Absent>(out, rule), context);
}

/// `dequantize` with ONNX's rules.
template <TensorView In, TensorView Out>
Status dequantize(const In& in, const Out& out, const Context& context) noexcept {
  return dequantize(in, out, rounding::onnx, context);
}

/// Converts between types without a scale: the floats and Boolean. Ties go to even, and `rule` says what the 8-bit
/// floats do beyond their range.
template <TensorView In, TensorView Out>
Status cast(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>,
                "qkern::cast: the input is a quantized type; use dequantize or requantize");
  static_assert(detail::MayBeUnquantized<Out>,
                "qkern::cast: the output is a quantized type; use quantize or requantize");
  return detail::run_convert(detail::Conversion::Cast, detail::source(in),
                             detail::sink<detail::Scale::Absent>(out, rule), context);
}

/// `cast` with ONNX's rules.
template <TensorView In, TensorView Out>
Status cast(const In& in, const Out& out, const Context& context) noexcept {
  return cast(in, out, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
