#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/convert_blocks/convert_blocks.hpp>
#include <qkern/kernels/requantize/descriptor.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

/// `how` is null for the call that takes no `Requantize`.
QKERN_ENTRY Status run_requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                  const Requantize* how, Rescaling rescaling, const Context& context);
QKERN_ENTRY Status run_requantize_through_float(const Source& in, const Sink& out, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Requantize& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

template <class In, class Out>
Status requantize_through_float(const In& in, const Out& out, Rounding rule, const Context& context) {
  static_assert(MayBeQuantized<In>, "qkern::requantize: the input is not a quantized type; use quantize");
  static_assert(MayBeQuantized<Out>, "qkern::requantize: the output is not a quantized type; use dequantize");
  return convert_blocks_or<Conversion::Requantize>(in, out, rule, context, [&](const auto& from, const auto& to) {
    return run_requantize_through_float(source(from), sink(to, rule), context);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Dequantizes to f32 and quantizes again with ONNX's rounding, in one pass.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Context& context = {}) noexcept {
  return detail::requantize_through_float(in, out, rounding::onnx, context);
}

/// `requantize` as `rule.rescaling` says. Fixed point needs integer codes on both sides: others go through f32.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, Rounding rule, const Context& context = {}) noexcept {
  if constexpr (detail::MayHoldAffineCodes<In> && detail::MayHoldAffineCodes<Out>) {
    const auto from = detail::movable(in);
    const auto to = detail::erase<std::byte>(out);
    if (rule.rescaling != Rescaling::ThroughFloat && from.type.quantized && to.type.quantized) {
      return detail_abi::run_requantize(from, to, nullptr, rule.rescaling, context);
    }
  }
  return detail::requantize_through_float(in, out, rule, context);
}

/// Requantizes in integers alone, with a bias and a clamp: the last stage of a quantized convolution.
/// Only `rule.rescaling` is read. No intermediate result overflows.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Requantize& how, Rounding rule = rounding::tflite_reference,
                  const Context& context = {}) noexcept {
  static_assert(detail::MayHoldAffineCodes<In> && detail::MayHoldAffineCodes<Out>,
                "qkern::requantize: fixed point needs integer codes with a scale and a zero point on both sides");
  return detail_abi::run_requantize(detail::movable(in), detail::erase<std::byte>(out), &how, rule.rescaling, context);
}

/// `requantize` in integers, with double rounding.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Requantize& how, const Context& context) noexcept {
  return requantize(in, out, how, rounding::tflite_reference, context);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/requantize/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
