#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/kernels/lrn/driver.hpp>
#include <qkern/kernels/lrn/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_local_response_norm(Checks& check, const LocalResponseNorm& norm, const Shape& shape) {
  using Region = LocalResponseNorm::Region;
  if (norm.size < 1) return check.refuse({"size must be at least 1, but is ", norm.size});
  if (norm.size % 2 == 0 && norm.even_window == LocalResponseNorm::EvenWindow::Refused) {
    return check.refuse({"size must be odd in this convention, but is ", norm.size});
  }
  const int least_rank = norm.region == Region::InMap2D ? 3 : norm.region == Region::CrossMap ? 0 : 2;
  if (shape.rank() < least_rank) {
    return check.refuse({"in: this region needs at least ", least_rank, " axes, but the shape is ", shape});
  }
  return (shape.rank() == 0 || check.axis("axis", norm.axis, shape.rank())) &&
         check.real("alpha", norm.alpha, Sign::NotNegative) && check.real("beta", norm.beta, Sign::Any) &&
         check.real("bias", norm.bias, Sign::NotNegative);
}

/// A template, so that only its callers compile the loops.
template <class Targets = SimdTargets>
Status run_local_response_norm(const Source& in, const Sink& out, const LocalResponseNorm& norm,
                               const Context& context) {
  Checks check("local_response_norm");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Refused) ||
      !check.converts(in, out) || !check_local_response_norm(check, norm, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &norm, in, out, out.rounding)) return check.status();
  const LrnWindow window = LrnWindow::of(norm, in.info.shape);
  if (is_simd(check.target()) && in.info.shape.rank() > 0 && driver::suits_loops(window)) {
    driver::local_response_norm<Targets>(in, out, window, check.target(), context.executor);
  } else {
    reference::local_response_norm(in, out, window);
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Local response normalization, from any type to any type.
template <TensorView In, TensorView Out>
Status local_response_norm(const In& in, const Out& out, const LocalResponseNorm& norm, Rounding rule = rounding::onnx,
                           const Context& context = {}) noexcept {
  return detail::run_local_response_norm(detail::source(in), detail::sink(out, rule), norm, context);
}

/// `local_response_norm` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status local_response_norm(const In& in, const Out& out, const LocalResponseNorm& norm,
                           const Context& context) noexcept {
  return local_response_norm(in, out, norm, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
