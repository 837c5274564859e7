// Instance, group and batch normalization, whose gamma and beta follow a channel axis.
#pragma once

#include <qkern/core/descriptors/batch_norm.hpp>
#include <qkern/core/descriptors/group_norm.hpp>
#include <qkern/core/descriptors/instance_norm.hpp>
#include <qkern/kernels/norm/norm.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// A scalar is one channel, whatever the axis.
template <class Descriptor>
bool check_channels(Checks& check, const Descriptor& norm, const Shape& shape) {
  return (shape.rank() == 0 || check.axis("axis", norm.axis, shape.rank())) &&
         check_per_channel(check, "gamma", norm.gamma, norm.axis, shape) &&
         check_per_channel(check, "beta", norm.beta, norm.axis, shape);
}

inline bool check_norm(Checks& check, const InstanceNorm& norm, const Shape& shape) {
  return check_channels(check, norm, shape);
}

inline bool check_norm(Checks& check, const GroupNorm& norm, const Shape& shape) {
  if (!check_channels(check, norm, shape)) return false;
  if (norm.groups < 1) return check.refuse({"groups must be at least 1, but is ", norm.groups});
  const Index channels = extent_or_scalar(norm.axis, shape);
  return channels % norm.groups == 0 ||
         check.refuse({"groups must divide the ", channels, " channels, but is ", norm.groups});
}

inline bool check_norm(Checks& check, const BatchNorm& norm, const Shape& shape) {
  return check_channels(check, norm, shape) && check_per_channel(check, "mean", norm.mean, norm.axis, shape) &&
         check_per_channel(check, "variance", norm.variance, norm.axis, shape) &&
         check.reals("", "mean", norm.mean, Sign::Any) && check.reals("", "variance", norm.variance, Sign::NotNegative);
}

/// With `per_sample`, each index of axis 0 has its own groups, unless that is the channel axis.
template <class Descriptor>
Normalization by_channel(const Descriptor& norm, const Shape& shape, Index groups, bool per_sample) {
  const int axis = resolve_or_scalar(norm.axis, shape);
  return {.grouping = Grouping::by_channel(shape, axis, groups, per_sample && axis > 0 ? 1 : 0),
          .epsilon = static_cast<double>(norm.epsilon),
          .gamma = norm.gamma,
          .beta = norm.beta,
          .parameter_count = extent_or_scalar(axis, shape),
          .parameter_stride = dense_stride(shape, axis)};
}

inline Normalization normalization_of(const InstanceNorm& norm, const Input& in) {
  return by_channel(norm, in.info.shape, extent_or_scalar(norm.axis, in.info.shape), true);
}

inline Normalization normalization_of(const GroupNorm& norm, const Input& in) {
  return by_channel(norm, in.info.shape, norm.groups, true);
}

inline Normalization normalization_of(const BatchNorm& norm, const Input& in) {
  Normalization result = by_channel(norm, in.info.shape, extent_or_scalar(norm.axis, in.info.shape), false);
  result.given_means = norm.mean;
  result.given_variances = norm.variance;
  return result;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Normalizes each channel of each sample, from any type to any type.
template <TensorView In, TensorView Out>
Status instance_norm(const In& in, const Out& out, const InstanceNorm& norm = {}, Rounding rule = rounding::onnx,
                     const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::Measured>("instance_norm", detail::source(in),
                                                               detail::sink(out, rule), norm, context);
}

/// `instance_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status instance_norm(const In& in, const Out& out, const InstanceNorm& norm, const Context& context) noexcept {
  return instance_norm(in, out, norm, rounding::onnx, context);
}

/// Normalizes each group of channels of each sample, from any type to any type.
template <TensorView In, TensorView Out>
Status group_norm(const In& in, const Out& out, const GroupNorm& norm, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::Measured>("group_norm", detail::source(in),
                                                               detail::sink(out, rule), norm, context);
}

/// `group_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status group_norm(const In& in, const Out& out, const GroupNorm& norm, const Context& context) noexcept {
  return group_norm(in, out, norm, rounding::onnx, context);
}

/// Normalizes each channel by a given mean and variance, from any type to any type.
template <TensorView In, TensorView Out>
Status batch_norm(const In& in, const Out& out, const BatchNorm& norm, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::Given>("batch_norm", detail::source(in), detail::sink(out, rule),
                                                            norm, context);
}

/// `batch_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status batch_norm(const In& in, const Out& out, const BatchNorm& norm, const Context& context) noexcept {
  return batch_norm(in, out, norm, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
