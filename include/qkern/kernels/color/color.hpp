#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/color/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

/// `plane` holds the chroma, or is null if `in` does.
QKERN_ENTRY Status run_yuv_to_rgb(const Tensor<const std::byte>& in, const Tensor<const std::byte>* plane,
                                  const Tensor<std::byte>& out, const YuvToRgb& conversion, const Context& context);
QKERN_ENTRY Status run_frame_to_rgb(const YuvFrame& frame, const Tensor<std::byte>& out, const YuvToRgb& conversion,
                                    const Context& context);
QKERN_ENTRY const Stage& stage_for(const YuvToRgb& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

template <class Out>
constexpr void require_rgb() {
  static_assert(MayShareType<Out, View<DataType::QAsymmU8>>, "qkern::yuv_to_rgb: the output must be QAsymmU8");
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Makes `[H, W, 3]` or `[1, H, W, 3]` RGB of a frame's planes, wherever they lie.
template <TensorView Out>
Status yuv_to_rgb(const YuvFrame& frame, const Out& out, const YuvToRgb& conversion,
                  const Context& context = {}) noexcept {
  detail::require_rgb<Out>();
  return detail_abi::run_frame_to_rgb(frame, detail::erase<std::byte>(out), conversion, context);
}

/// The same from one tensor, in OpenCV's shapes: `[H, W, 2]` for YUYV and UYVY, and `[H * 3 / 2, W]` for the others.
template <TensorView In, TensorView Out>
Status yuv_to_rgb(const In& in, const Out& out, const YuvToRgb& conversion, const Context& context = {}) noexcept {
  detail::require_rgb<Out>();
  return detail_abi::run_yuv_to_rgb(detail::erase<const std::byte>(in), nullptr, detail::erase<std::byte>(out),
                                    conversion, context);
}

/// The same from two tensors: `in` is `[H, W]` luma, and `chroma` is `[(H + 1) / 2, (W + 1) / 2, 2]`.
template <TensorView In, TensorView Pairs, TensorView Out>
Status yuv_to_rgb(const In& in, const Pairs& chroma, const Out& out, const YuvToRgb& conversion,
                  const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Pairs>,
                "qkern::yuv_to_rgb: the luma and the chroma must have the same DataType");
  detail::require_rgb<Out>();
  const auto plane = detail::erase<const std::byte>(chroma);
  return detail_abi::run_yuv_to_rgb(detail::erase<const std::byte>(in), &plane, detail::erase<std::byte>(out),
                                    conversion, context);
}

/// The dense tensor that `yuv_to_rgb` makes of a frame in one tensor, or of the `info` of a `YuvFrame`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const YuvToRgb& conversion) noexcept {
  detail::Checks check("yuv_to_rgb");
  Shape rgb = in.shape;
  const bool is_valid = detail::stands_for_frame(in)
                            ? detail::check_conversion(check, conversion) && detail::check_image(check, in)
                            : detail::check_yuv(check, conversion, in, detail::Chroma::Within, rgb);
  if (!is_valid) return check.status();
  return detail::rgb_info(in, rgb);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/color/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
