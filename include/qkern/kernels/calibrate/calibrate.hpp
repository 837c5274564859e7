// Choosing a scale and a zero point, and quantizing with those.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/context.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/kernels/calibrate/reference.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Result<Affine> run_choose_for_range(float min, float max, DataType type, Calibration rule);
QKERN_ENTRY Result<Quantization> run_choose_quantization(const Source& in, DataType type, const AlongAxis* along,
                                                         Calibration rule, const Context& context);
QKERN_ENTRY Result<Quantization> run_dynamic_quantize(const Source& in, const Sink& out, const AlongAxis* along,
                                                      Calibration choice, const Context& context);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

template <class In, class Out>
Result<Quantization> dynamic_quantize_views(const In& in, const Out& out, const AlongAxis* along, Calibration choice,
                                            Rounding rule, const Context& context) {
  static_assert(MayBeUnquantized<In>, "qkern::dynamic_quantize: the input is already quantized");
  static_assert(MayHoldAffineCodes<Out>,
                "qkern::dynamic_quantize: the output must hold integer codes with a scale and a zero point");
  return run_dynamic_quantize(source(in), sink(out, rule), along, choice, context);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// The parameters with which an integer type covers the values from `min` to `max`, and zero.
inline Result<Affine> choose_quantization(float min, float max, DataType type,
                                          Calibration rule = calibration::onnx) noexcept {
  return detail::in_default_float_mode([=] { return detail_abi::run_choose_for_range(min, max, type, rule); });
}

/// The parameters with which an integer type covers all the values of `in`, which must be finite.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, Calibration rule = calibration::onnx,
                                         const Context& context = {}) noexcept {
  return detail_abi::run_choose_quantization(detail::source(in), type, nullptr, rule, context);
}

/// `choose_quantization` by ONNX's rule.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const Context& context) noexcept {
  return choose_quantization(in, type, calibration::onnx, context);
}

/// `choose_quantization` for each index or block along an axis. The result borrows the arrays of `along`.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const AlongAxis& along,
                                         Calibration rule = calibration::onnx, const Context& context = {}) noexcept {
  return detail_abi::run_choose_quantization(detail::source(in), type, &along, rule, context);
}

/// `choose_quantization` along an axis, by ONNX's rule.
template <TensorView In>
Result<Quantization> choose_quantization(const In& in, DataType type, const AlongAxis& along,
                                         const Context& context) noexcept {
  return choose_quantization(in, type, along, calibration::onnx, context);
}

/// How many scales a tensor of this shape has along an axis. It means nothing if kernels refuse these arguments.
constexpr std::size_t parameter_count(const Shape& shape, const AlongAxis& along) noexcept {
  if (along.block_size < 0) return 0;
  return detail::to_size(detail::product(detail::parameter_shape(shape, along), 0, shape.rank()));
}

/// Chooses parameters for `in`, quantizes it with them, and returns them. `out` comes with none of its own.
template <TensorView In, TensorView Out>
Result<Quantization> dynamic_quantize(const In& in, const Out& out, Calibration choice = calibration::onnx,
                                      Rounding rule = rounding::onnx, const Context& context = {}) noexcept {
  return detail::dynamic_quantize_views(in, out, nullptr, choice, rule, context);
}

/// `dynamic_quantize` by ONNX's rules.
template <TensorView In, TensorView Out>
Result<Quantization> dynamic_quantize(const In& in, const Out& out, const Context& context) noexcept {
  return dynamic_quantize(in, out, calibration::onnx, rounding::onnx, context);
}

/// `dynamic_quantize` for each index or block along an axis. The result borrows the arrays of `along`.
template <TensorView In, TensorView Out>
Result<Quantization> dynamic_quantize(const In& in, const Out& out, const AlongAxis& along,
                                      Calibration choice = calibration::onnx, Rounding rule = rounding::onnx,
                                      const Context& context = {}) noexcept {
  return detail::dynamic_quantize_views(in, out, &along, choice, rule, context);
}

/// `dynamic_quantize` along an axis, by ONNX's rules.
template <TensorView In, TensorView Out>
Result<Quantization> dynamic_quantize(const In& in, const Out& out, const AlongAxis& along,
                                      const Context& context) noexcept {
  return dynamic_quantize(in, out, along, calibration::onnx, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/calibrate/run.hpp>
#endif

#include <qkern/core/restore_macros.inl>
