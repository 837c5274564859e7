// Checks a call, and hands it to the reference, the driver or a back end.
#pragma once

#include <qkern/engine/access/uncrossed.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/kernels/norm/checks.hpp>
#include <qkern/kernels/norm/driver.hpp>
#include <qkern/kernels/norm/reordered_groups.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

template <class Descriptor>
QKERN_NOINLINE void normalize_in_memory_order(const Source& in, const Sink& out, const Descriptor& how,
                                              Normalization norm, Target target, Executor* executor) {
  TensorInfo transposed;
  const Source from = uncrossed_reals(in, out, transposed, target, executor);
  Dims order = order_for_sums(in.info, out.info);
  const bool keeps_statistics = !norm.kept_means.empty() || !norm.kept_factors.empty();
  if (order.rank() > 0 && (keeps_statistics || !reorder_groups(norm, how, out.info.shape, order))) order = {};
  driver::normalize<kind_of<Descriptor>>(reordered(from, order), reordered(out, order), norm, target, executor);
}

/// Normalizes a tensor that is not empty. `norm` is what `how` means for it.
template <class Descriptor>
void normalize_on(Target target, const Source& in, const Sink& out, const Descriptor& how, const Normalization& norm,
                  Executor* executor) {
  constexpr NormKind kind = kind_of<Descriptor>;
  if (!is_simd(target)) return reference::normalize(kind, in, out, norm, 0, norm.grouping.count());
  if (has_strides(in.info) || has_strides(out.info))
    return normalize_in_memory_order(in, out, how, norm, target, executor);
  driver::normalize<kind>(in, out, norm, target, executor);
}

template <class Descriptor>
bool check_normalization(Checks& check, const Source& in, const Sink& out, const Descriptor& norm,
                         const Context& context) {
  return check_offloadable(check, context) && check.same_shape_operands(in, out, InPlace::Allowed) &&
         check.converts(in, out) && check.real("epsilon", norm.epsilon, Sign::NotNegative) &&
         check_norm(check, norm, in.info.shape);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

template <IsNorm Norm>
Status run_norm(const Source& in, const Sink& out, const Norm& norm, const Context& context) {
  Checks check(Norm::kernel);
  if (!check_normalization(check, in, out, norm, context)) return check.status();
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &norm, in, out, out.rounding)) return check.status();
  normalize_on(check.target(), in, out, norm, normalization_of(norm, in), context.executor);
  return {};
}

QKERN_ENTRY Status run_layer_norm(const Source& in, const Sink& out, const LayerNorm& norm, std::span<float> mean,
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
  const KeptLayerNorm kept{norm, mean, inverse_stddev};
  if (offload(check, context, &kept, in, out, out.rounding)) return check.status();
  normalize_on(check.target(), in, out, norm, keeping, context.executor);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
