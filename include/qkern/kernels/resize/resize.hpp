#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/resize/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_resize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Resize& resize,
                              const Context& context);
QKERN_ENTRY const Stage& stage_for(const Resize& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Stretches or shrinks an HWC or NHWC image, by default exactly as Pillow does.
template <TensorView In, TensorView Out>
Status resize(const In& in, const Out& out, const Resize& resize, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::resize: the input and the output must have the same DataType");
  return detail_abi::run_resize(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), resize, context);
}

/// The dense tensor that `resize` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Resize& resize) noexcept {
  detail::Checks check("resize");
  Shape resized;
  if (!detail::check_resize(check, resize, in, detail::facts_for(in.type), resized)) return check.status();
  return detail::with_same_codes(in, resized);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/resize/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
