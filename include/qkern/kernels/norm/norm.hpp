// Layer, RMS, instance, group, batch, L1 and L2 normalization.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/norm/descriptor.hpp>

#include <span>

namespace qkern::detail_abi::inline QKERN_HOME {

template <IsNorm Norm>
Status run_norm(const Source& in, const Sink& out, const Norm& norm, const Context& context);
QKERN_ENTRY Status run_layer_norm(const Source& in, const Sink& out, const LayerNorm& norm, std::span<float> mean,
                                  std::span<float> inverse_stddev, const Context& context);
template <IsNorm Norm>
const Stage& stage_for(const Norm& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Layer normalization, from any type to any type. It stays accurate when the mean is large.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm = {}, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(layer_norm, LayerNorm)

/// `layer_norm` that also writes each group's mean and `1 / sqrt(variance + epsilon)`, in row-major order.
/// Each array has one place per group, or is empty and left out.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm, std::span<float> mean,
                  std::span<float> inverse_stddev, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail_abi::run_layer_norm(detail::source(in), detail::sink(out, rule), norm, mean, inverse_stddev, context);
}

/// `layer_norm` with statistics, and with ONNX's rounding.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm, std::span<float> mean,
                  std::span<float> inverse_stddev, const Context& context) noexcept {
  return layer_norm(in, out, norm, mean, inverse_stddev, rounding::onnx, context);
}

/// Divides by the root mean square of the last axes, from any type to any type.
template <TensorView In, TensorView Out>
Status rms_norm(const In& in, const Out& out, const RmsNorm& norm = {}, Rounding rule = rounding::onnx,
                const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(rms_norm, RmsNorm)

/// Normalizes each channel of each sample, from any type to any type.
template <TensorView In, TensorView Out>
Status instance_norm(const In& in, const Out& out, const InstanceNorm& norm = {}, Rounding rule = rounding::onnx,
                     const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(instance_norm, InstanceNorm)

/// Normalizes each group of channels of each sample, from any type to any type.
template <TensorView In, TensorView Out>
Status group_norm(const In& in, const Out& out, const GroupNorm& norm, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(group_norm, GroupNorm)

/// Normalizes each channel by a given mean and variance, from any type to any type.
template <TensorView In, TensorView Out>
Status batch_norm(const In& in, const Out& out, const BatchNorm& norm, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(batch_norm, BatchNorm)

/// Divides by the sum of magnitudes along an axis, from any type to any type.
template <TensorView In, TensorView Out>
Status l1_norm(const In& in, const Out& out, const L1Norm& norm = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(l1_norm, L1Norm)

/// Divides by the Euclidean norm along an axis, from any type to any type.
template <TensorView In, TensorView Out>
Status l2_norm(const In& in, const Out& out, const L2Norm& norm = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail_abi::run_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(l2_norm, L2Norm)

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/norm/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
