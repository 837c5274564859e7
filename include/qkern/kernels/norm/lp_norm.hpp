// L1 and L2 normalization, along one axis.
#pragma once

#include <qkern/core/descriptors/l1_norm.hpp>
#include <qkern/core/descriptors/l2_norm.hpp>
#include <qkern/kernels/norm/norm.hpp>

namespace qkern::inline QKERN_ISA::detail {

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

namespace qkern::inline QKERN_ISA {

/// Divides by the sum of magnitudes along an axis, from any type to any type.
template <TensorView In, TensorView Out>
Status l1_norm(const In& in, const Out& out, const L1Norm& norm = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::L1>("l1_norm", detail::source(in), detail::sink(out, rule), norm,
                                                         context);
}

/// `l1_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status l1_norm(const In& in, const Out& out, const L1Norm& norm, const Context& context) noexcept {
  return l1_norm(in, out, norm, rounding::onnx, context);
}

/// Divides by the Euclidean norm along an axis, from any type to any type.
template <TensorView In, TensorView Out>
Status l2_norm(const In& in, const Out& out, const L2Norm& norm = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail::run_normalization<detail::NormKind::L2>("l2_norm", detail::source(in), detail::sink(out, rule), norm,
                                                         context);
}

/// `l2_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status l2_norm(const In& in, const Out& out, const L2Norm& norm, const Context& context) noexcept {
  return l2_norm(in, out, norm, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
