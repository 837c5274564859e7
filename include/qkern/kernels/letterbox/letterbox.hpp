#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/letterbox/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Result<LetterboxGeometry> run_letterbox(const Tensor<const std::byte>& in, const Output& out,
                                                    const Letterbox& letterbox, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Letterbox& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Resizes an HWC or NHWC image to fit the output with its proportions kept, and centres it between borders.
template <TensorView In, TensorView Out>
Result<LetterboxGeometry> letterbox(const In& in, const Out& out, const Letterbox& letterbox,
                                    const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::letterbox: the input and the output must have the same DataType");
  return detail_abi::run_letterbox(detail::erase<const std::byte>(in), detail::scalar_sink(out), letterbox, context);
}

/// What `letterbox` returns for an input like `in`.
inline Result<LetterboxGeometry> letterbox_geometry(const TensorInfo& in, const Letterbox& letterbox) noexcept {
  detail::Checks check("letterbox");
  Shape boxed;
  if (!detail::check_letterbox(check, letterbox, in, detail::facts_for(in.type), boxed)) return check.status();
  return detail::geometry_of(detail::ImageAxes::of(in.shape), letterbox);
}

/// The dense tensor that `letterbox` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Letterbox& letterbox) noexcept {
  detail::Checks check("letterbox");
  Shape boxed;
  if (!detail::check_letterbox(check, letterbox, in, detail::facts_for(in.type), boxed)) return check.status();
  return detail::with_same_codes(in, boxed);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/letterbox/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
