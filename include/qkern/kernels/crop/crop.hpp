#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/crop/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

template <int Bits>
Status run_crop(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Crop& crop,
                const Context& context);
QKERN_ENTRY const Stage& stage_for(const Crop& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Copies a rectangle out of an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status crop(const In& in, const Out& out, const Crop& crop, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::crop: the input and the output must have the same DataType");
  return detail_abi::run_crop<detail::known_bits<Out>>(detail::erase<const std::byte>(in),
                                                       detail::erase<std::byte>(out), crop, context);
}

/// The dense tensor that `crop` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Crop& crop) noexcept {
  detail::Checks check("crop");
  Shape cropped;
  if (!detail::check_crop(check, crop, in, cropped)) return check.status();
  return detail::with_same_codes(in, cropped);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/crop/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
