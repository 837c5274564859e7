#pragma once

#include <qkern/kernels/norm/norm.hpp>
#include <qkern/kernels/softmax/descriptor.hpp>
#include <qkern/kernels/softmax/driver.hpp>
#include <qkern/kernels/softmax/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_softmax(Checks& check, const Softmax& how, const Shape& shape) {
  return check_reduced_axis(check, how.axis, shape) && check.real("beta", how.beta, Sign::Positive);
}

/// A template, so that only its callers compile the loops.
template <class Targets = SimdTargets>
Status run_softmax(const Source& in, const Sink& out, const Softmax& how, const Context& context) {
  Checks check("softmax");
  if (!check.context(context) || !check.same_shape_operands(in, out, InPlace::Allowed) || !check.converts(in, out) ||
      !check_softmax(check, how, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const Grouping grouping = Grouping::along_axis(in.info.shape, how.axis);
  if (is_simd(check.target()) && driver::suits_softmax_loops(how.beta)) {
    driver::softmax<Targets>(in, out, grouping, how.beta, check.target(), context.executor);
  } else {
    reference::softmax(in, out, grouping, how.beta);
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Softmax along an axis, from any type to any type. An input of -infinity gives exactly 0.
template <TensorView In, TensorView Out>
Status softmax(const In& in, const Out& out, const Softmax& how = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail::run_softmax(detail::source(in), detail::sink(out, rule), how, context);
}

/// `softmax` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status softmax(const In& in, const Out& out, const Softmax& how, const Context& context) noexcept {
  return softmax(in, out, how, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
