#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/kernels/norm/norm.hpp>
#include <qkern/kernels/standardize/driver.hpp>
#include <qkern/kernels/standardize/reference.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_standardize(Checks& check, const Standardize& by, const Shape& shape) {
  const auto per_channel = [&](const char* name, std::span<const float> values, Sign sign) {
    return check_per_channel(check, name, values, by.axis, shape) && check.reals("", name, values, sign);
  };
  return per_channel("mean", by.mean, Sign::Any) && per_channel("stddev", by.stddev, Sign::Positive);
}

inline Status run_standardize(const Source& in, const Sink& out, const Standardize& by, const Context& context) {
  Checks check("standardize");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check.encodable(out.info, out.type) || !check_standardize(check, by, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &by, in, out, out.rounding)) return check.status();
  is_simd(check.target()) ? driver::standardize(in, out, by, check.target(), context.executor)
                          : reference::standardize(in, out, by);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// `(x - mean[c]) / stddev[c]` in f32, from any type to any type. Codes with no parameters are pixel values.
template <TensorView In, TensorView Out>
Status standardize(const In& in, const Out& out, const Standardize& by, Rounding rule = rounding::onnx,
                   const Context& context = {}) noexcept {
  return detail::run_standardize(detail::source(in), detail::sink(out, rule), by, context);
}

/// `standardize` with ONNX's rounding.
template <TensorView In, TensorView Out>
Status standardize(const In& in, const Out& out, const Standardize& by, const Context& context) noexcept {
  return standardize(in, out, by, rounding::onnx, context);
}

}  // namespace qkern::inline QKERN_ISA
