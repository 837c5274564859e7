#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/orient/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_orient(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Orient& orient,
                              const Context& context);
QKERN_ENTRY const Stage& stage_for(const Orient& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Turns or mirrors an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status orient(const In& in, const Out& out, const Orient& orient, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::orient: the input and the output must have the same DataType");
  return detail_abi::run_orient(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), orient, context);
}

/// The dense tensor that `orient` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Orient& orient) noexcept {
  detail::Checks check(Orient::kernel);
  Shape shape;
  if (!detail::check_orient(check, orient, in, detail::facts_for(in.type), shape)) return check.status();
  return detail::with_same_codes(in, shape);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/orient/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
