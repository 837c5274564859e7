#pragma once

#include <qkern/kernels/calibrate/calibrate.hpp>
#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/requantize/requantize.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_dynamic_quantize(Checks& check, const Input& in, const Output& out, Calibration choice) {
  if (!is_identity(out.info.quantization)) {
    return check.refuse({"out: must come with no scale or zero point, since they are chosen here"});
  }
  if (in.type.quantized) return check.refuse({"in must hold real values, but is ", in.type.name});
  return check_calibration(check, "out", out.type, choice);
}

inline Result<Quantization> run_dynamic_quantize(const Source& in, const Sink& out, const AlongAxis* along,
                                                 Calibration choice, const Context& context) {
  Checks check("dynamic_quantize");
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_dynamic_quantize(check, in, out, choice)) {
    return check.status();
  }
  Result<Quantization> chosen = choose(check, in, out.type, along, choice);
  if (!chosen.ok() || check.nothing_to_write()) return chosen;

  TensorInfo info = out.info;
  info.quantization = *chosen;
  const Sink codes{{out.seen_as(info), out.encode, out.rounding}, out.loops};
  is_simd(check.target()) ? driver::convert(in, codes, check.target(), check.executor())
                          : reference::convert(in, codes);
  return chosen;
}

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
