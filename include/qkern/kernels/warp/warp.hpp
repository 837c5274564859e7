#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/warp/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_warp(const Tensor<const std::byte>& in, const Output& out, const Warp& warp,
                            const Context& context);
QKERN_ENTRY const Stage& stage_for(const Warp& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Samples an HWC or NHWC image of 8-bit codes along an affine map, bilinearly.
template <TensorView In, TensorView Out>
Status warp(const In& in, const Out& out, const Warp& warp, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::warp: the input and the output must have the same DataType");
  return detail_abi::run_warp(detail::erase<const std::byte>(in), detail::scalar_sink(out), warp, context);
}

/// The dense tensor that `warp` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Warp& warp) noexcept {
  detail::Checks check(Warp::kernel);
  Shape shape;
  if (!detail::check_warp(check, warp, in, detail::facts_for(in.type), shape)) return check.status();
  return detail::with_same_codes(in, shape);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/warp/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
