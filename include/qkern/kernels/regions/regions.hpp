#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/regions/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_regions(const Tensor<const std::byte>& in, const Places& places, const Output& out,
                               const Regions& regions, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Regions& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Cuts a region from one image for each of the `places`, and resizes or warps it into one image of a batch.
template <TensorView In, TensorView Out>
Status extract_regions(const In& in, const Places& places, const Out& out, const Regions& regions,
                       const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::extract_regions: the input and the output must have the same DataType");
  return detail_abi::run_regions(detail::erase<const std::byte>(in), places, detail::scalar_sink(out), regions,
                                 context);
}

/// The dense tensor that `extract_regions` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Regions& regions) noexcept {
  detail::Checks check(Regions::kernel);
  Shape shape;
  if (!detail::check_regions(check, regions, in, detail::facts_for(in.type), shape)) return check.status();
  return detail::with_same_codes(in, shape);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/regions/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
