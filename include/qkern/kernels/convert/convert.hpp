// Quantize, dequantize and cast, and the f32 route of requantize. They differ only in the types that they accept.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/context.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/kernels/convert/descriptor.hpp>
#include <qkern/kernels/convert/small_calls.hpp>
#include <qkern/kernels/convert_blocks/convert_blocks.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

/// For all but `Conversion::Requantize`.
QKERN_ENTRY Status run_convert(Conversion conversion, const Source& in, const Sink& out, const Context& context);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

template <Conversion Called, class In, class Out>
Status convert_elements(const In& in, const Out& out, const Rounding& rule, const Context& context) {
  Sink to = sink<scale_use_of(Called)>(out, rule);
  if (Called == Conversion::Quantize) to.rounding.input_type = in.info().type;
  return run_convert(Called, source(in), to, context);
}

/// Not inlined, so that a small call pays nothing for it.
template <Conversion Called, class In, class Out>
QKERN_NOINLINE Status convert_views(const In& in, const Out& out, const Rounding& rule, const Context& context) {
  return convert_blocks_or<Called>(in, out, rule, context, [&](const auto& from, const auto& to) {
    return convert_elements<Called>(from, to, rule, context);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Turns real values into codes: `clamp(round(x / scale) + zero_point)`. NaN gives the zero point.
/// A block type instead chooses its own scales and rounding, and refuses values that are not finite.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>, "qkern::quantize: the input is already quantized; use requantize");
  static_assert(detail::MayBeQuantized<Out>, "qkern::quantize: the output is not a quantized type; use cast");
  if (detail::encode_if_small<detail::Scale::Applied>(in, out, rule, context)) return {};
  return detail::convert_views<detail::Conversion::Quantize>(in, out, rule, context);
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
  if (detail::decode_if_small<detail::Scale::Applied>(in, out, context)) return {};
  return detail::convert_views<detail::Conversion::Dequantize>(in, out, rule, context);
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
  if (detail::cast_if_small(in, out, rule, context)) return {};
  return detail::convert_elements<detail::Conversion::Cast>(in, out, rule, context);
}

/// `cast` with ONNX's rules.
template <TensorView In, TensorView Out>
Status cast(const In& in, const Out& out, const Context& context) noexcept {
  return cast(in, out, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/convert/driver.hpp>
#endif

#include <qkern/core/restore_macros.inl>
