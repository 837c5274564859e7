#pragma once

#include <qkern/engine/map_reals.hpp>
#include <qkern/engine/offload.hpp>
#include <qkern/kernels/standardize/reference.hpp>

#include <span>

#define QKERN_LOOPS "qkern/kernels/standardize/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY RealMap real_map_of(const Standardize& by, Target target) {
  const auto loops = SimdTargets::pick<LoopPair<RealMapLoop>>(target, [](auto tag) { return standardize_loops(tag); });
  RealMap map = real_map_of(by);
  map.uniform = loops.uniform;
  map.varying = loops.varying;
  return map;
}

inline bool check_standardize(Checks& check, const Standardize& by, const Shape& shape) {
  const auto per_channel = [&](const char* name, std::span<const float> values, Sign sign) {
    return check_per_channel(check, name, values, by.axis, shape) && check.reals("", name, values, sign);
  };
  return per_channel("mean", by.mean, Sign::Any) && per_channel("stddev", by.stddev, Sign::Positive);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_standardize(const Source& in, const Sink& out, const Standardize& by, const Context& context) {
  Checks check("standardize");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check.encodable(out.info, out.type) || !check_standardize(check, by, in.info.shape)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &by, in, out, out.rounding)) return check.status();
  map_reals(in, out, real_map_of(by, check.target()), check.target(), context.executor);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
