#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/color/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

/// `plane` holds the chroma, or is null if `in` does.
QKERN_ENTRY Status run_yuv_to_rgb(const Tensor<const std::byte>& in, const Tensor<const std::byte>* plane,
                                  const Tensor<std::byte>& out, const YuvToRgb& conversion, const Context& context);
QKERN_ENTRY const Stage& stage_for(const YuvToRgb& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Makes `[H, W, 3]` RGB of a `QAsymmU8` frame of shape `[H * 3 / 2, W]`: H rows of luma, and then the chroma.
template <TensorView In, TensorView Out>
Status yuv_to_rgb(const In& in, const Out& out, const YuvToRgb& conversion, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::yuv_to_rgb: the input and the output must have the same DataType");
  return detail_abi::run_yuv_to_rgb(detail::erase<const std::byte>(in), nullptr, detail::erase<std::byte>(out),
                                    conversion, context);
}

/// The same from separate planes: `in` is `[H, W]` luma, and `chroma` is `[H / 2, W / 2, 2]`.
template <TensorView In, TensorView Pairs, TensorView Out>
Status yuv_to_rgb(const In& in, const Pairs& chroma, const Out& out, const YuvToRgb& conversion,
                  const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out> && detail::MayShareType<Pairs, Out>,
                "qkern::yuv_to_rgb: the input and the output must have the same DataType");
  const auto plane = detail::erase<const std::byte>(chroma);
  return detail_abi::run_yuv_to_rgb(detail::erase<const std::byte>(in), &plane, detail::erase<std::byte>(out),
                                    conversion, context);
}

/// The dense tensor that `yuv_to_rgb` makes of a whole frame.
inline Result<TensorInfo> output_info(const TensorInfo& in, const YuvToRgb& conversion) noexcept {
  detail::Checks check("yuv_to_rgb");
  Shape rgb;
  if (!detail::check_yuv(check, conversion, in, detail::Chroma::Below, rgb)) return check.status();
  return detail::with_same_codes(in, rgb);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/color/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
