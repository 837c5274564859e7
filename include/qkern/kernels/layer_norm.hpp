#pragma once

#include <qkern/kernels/checks.hpp>
#include <qkern/kernels/drivers/layer_norm.hpp>
#include <qkern/reference/layer_norm.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_layer_norm(Checks& check, const LayerNorm& norm, const Shape& shape) {
  if (shape.rank() > 0 || (norm.axis != 0 && norm.axis != -1)) {  // A scalar is a group of one, as in numpy.
    if (!check.axis("axis", norm.axis, shape.rank())) return false;
  }
  const Index group_size = product(shape, first_normalized_axis(norm, shape), shape.rank());
  const auto per_member = [&](const char* name, std::span<const float> values) {
    if (values.empty() || std::ssize(values) == group_size) return check.unwritten(name, values);
    return check.refuse({name, " has ", values.size(), " values, but the normalized axes hold ", group_size});
  };
  return check.real("epsilon", norm.epsilon, Sign::NotNegative) && per_member("gamma", norm.gamma) &&
         per_member("beta", norm.beta);
}

inline Status run_layer_norm(const Source& in, const Sink& out, const LayerNorm& norm, const Context& context) {
  Checks check("layer_norm");
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_layer_norm(check, norm, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  is_simd(check.target()) ? driver::layer_norm(in, out, norm, check.target()) : reference::layer_norm(in, out, norm);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Layer normalization, from any type to any type. It stays accurate when the mean is large.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm = {}, Rounding rule = rounding::onnx,
                  const Context& context = {}) noexcept {
  return detail::run_layer_norm(detail::source(in), detail::sink(out, rule), norm, context);
}

/// `layer_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status layer_norm(const In& in, const Out& out, const LayerNorm& norm, const Context& context) noexcept {
  return layer_norm(in, out, norm, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
