// For each descriptor: its kind, its checks, and the `Normalization` that it means for a shape.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/norm/descriptor.hpp>
#include <qkern/kernels/norm/reference.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

template <class Norm>
inline constexpr NormKind kind_of = std::is_same_v<Norm, BatchNorm> ? NormKind::Given
                                    : std::is_same_v<Norm, RmsNorm> ? NormKind::Rms
                                    : std::is_same_v<Norm, L1Norm>  ? NormKind::L1
                                    : std::is_same_v<Norm, L2Norm>  ? NormKind::L2
                                                                    : NormKind::Measured;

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
  const BasicView<DataType::Float32, float> array(values, {values.size()});
  const Tensor<std::byte> written = erase<std::byte>(array);
  Checks apart(name);
  return (apart.operands(in, written, InPlace::Refused) &&
          apart.operands({out.data, out.capacity, out.info, out.type}, written, InPlace::Refused) &&
          apart.unwritten("", norm.gamma) && apart.unwritten("", norm.beta) && apart.unwritten("", other)) ||
         check.refuse({name, " overlaps another argument"});
}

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

inline bool check_norm(Checks& check, const L1Norm& norm, const Shape& shape) {
  return check_reduced_axis(check, norm.axis, shape);
}

inline bool check_norm(Checks& check, const L2Norm& norm, const Shape& shape) {
  return check_reduced_axis(check, norm.axis, shape);
}

inline Normalization normalization_of(const L1Norm& norm, const Input& in) {
  return {Grouping::along_axis(in.info.shape, norm.axis), static_cast<double>(norm.epsilon)};
}

inline Normalization normalization_of(const L2Norm& norm, const Input& in) {
  const auto epsilon = static_cast<double>(norm.epsilon);
  return {Grouping::along_axis(in.info.shape, norm.axis),
          norm.floor == L2Norm::Floor::Norm ? epsilon * epsilon : epsilon};
}

}  // namespace qkern::inline QKERN_ISA::detail
