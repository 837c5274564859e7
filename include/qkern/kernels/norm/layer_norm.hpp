// Layer and RMS normalization, whose groups span the last axes.
#pragma once

#include <qkern/core/descriptors/layer_norm.hpp>
#include <qkern/core/descriptors/rms_norm.hpp>
#include <qkern/kernels/norm/norm.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_norm(Checks& check, const LayerNorm& norm, const Shape& shape) {
  if (!check_reduced_axis(check, norm.axis, shape)) return false;
  const Index group_size = Grouping::from_axis(shape, norm.axis).size();
  const auto per_member = [&](const char* name, std::span<const float> values) {
    if (values.empty() || std::ssize(values) == group_size) return check.unwritten(name, values);
    return check.refuse({name, " has ", values.size(), " values, but the normalized axes hold ", group_size});
  };
  return per_member("gamma", norm.gamma) && per_member("beta", norm.beta);
}

/// It borrows gamma, even where `norm` holds that itself.
inline LayerNorm as_layer_norm(const RmsNorm& norm) { return {norm.axis, norm.epsilon, std::span(norm.gamma)}; }

inline bool check_norm(Checks& check, const RmsNorm& norm, const Shape& shape) {
  return check_norm(check, as_layer_norm(norm), shape);
}

inline Normalization normalization_of(const LayerNorm& norm, const Input& in) {
  const Grouping grouping = Grouping::from_axis(in.info.shape, norm.axis);
  return {grouping, static_cast<double>(norm.epsilon), norm.gamma, norm.beta, grouping.size()};
}

inline Normalization normalization_of(const RmsNorm& norm, const Input& in) {
  return normalization_of(as_layer_norm(norm), in);
}

/// That an array for statistics is empty, or has one place per group and shares no byte with another argument.
inline bool check_statistics(Checks& check, const char* name, std::span<float> values, std::span<const float> other,
                             const Input& in, const Output& out, const Normalization& norm) {
  if (values.empty()) return true;
  if (std::ssize(values) != norm.grouping.count()) {
    return check.refuse({name, " has ", values.size(), " values, but there are ", norm.grouping.count(), " groups"});
  }
  // Checked as the output of a kernel that reads all the rest.
  const View<DataType::Float32> array(values, {values.size()});
  const Tensor<std::byte> written = erase<std::byte>(array);
  Checks apart(name);
  return (apart.operands(in, written, InPlace::Refused) &&
          apart.operands({out.data, out.capacity, out.info, out.type}, written, InPlace::Refused) &&
          apart.unwritten("", norm.gamma) && apart.unwritten("", norm.beta) && apart.unwritten("", other)) ||
         check.refuse({name, " overlaps another argument"});
}

/// A template, so that only its callers compile the loops.
template <NormKind Kind = NormKind::Measured>
Status run_layer_norm(const Source& in, const Sink& out, const LayerNorm& norm, std::span<float> mean,
                      std::span<float> inverse_stddev, const Context& context) {
  Checks check("layer_norm");
  if (!check_normalization(check, in, out, norm, context)) return check.status();
  Normalization keeping = normalization_of(norm, in);
  keeping.kept_means = mean;
  keeping.kept_factors = inverse_stddev;
  if (!check_statistics(check, "mean", mean, inverse_stddev, in, out, keeping) ||
      !check_statistics(check, "inverse_stddev", inverse_stddev, mean, in, out, keeping)) {
    return check.status();
  }
  if (check.nothing_to_write()) {  // There may still be groups, of no elements.
    for (float& value : mean) value = float_of(f32_quiet_nan);
    for (float& value : inverse_stddev) value = float_of(f32_quiet_nan);
    return {};
  }
  const detail_backend::KeptLayerNorm kept{norm, mean, inverse_stddev};
  if (offload(check, context, &kept, in, out, out.rounding)) return check.status();
  normalize_on<Kind>(check.target(), in, out, keeping, context.executor);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Layer normalization, from any type to any type. It stays accurate when the mean is large.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm = {}, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::Measured>("layer_norm", detail::source(in),
                                                               detail::sink(out, rule), norm, context);
}

/// `layer_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm, const Context& context) noexcept {
  return layer_norm(in, out, norm, rounding::onnx, context);
}

/// `layer_norm` that also writes each group's mean and `1 / sqrt(variance + epsilon)`, in row-major order.
/// Each array has one place per group, or is empty and left out.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm, std::span<float> mean,
                  std::span<float> inverse_stddev, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail::run_layer_norm(detail::source(in), detail::sink(out, rule), norm, mean, inverse_stddev, context);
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
  return detail::run_normalization<detail::NormKind::Rms>("rms_norm", detail::source(in), detail::sink(out, rule), norm,
                                                          context);
}

/// `rms_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status rms_norm(const In& in, const Out& out, const RmsNorm& norm, const Context& context) noexcept {
  return rms_norm(in, out, norm, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
