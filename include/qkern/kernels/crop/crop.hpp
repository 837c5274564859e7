#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/crop/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_crop(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Crop& crop,
                            const Context& context);
template <class Descriptor>
Status run_fitted(const Tensor<const std::byte>& in, const Sink& out, const Descriptor& how, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Crop& how, PlanMemory& memory);
QKERN_ENTRY const Stage& stage_for(const CenterCrop& how, PlanMemory& memory);
QKERN_ENTRY const Stage& stage_for(const PadToMultiple& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Copies a rectangle out of an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status crop(const In& in, const Out& out, const Crop& crop, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::crop: the input and the output must have the same DataType");
  return detail_abi::run_crop(detail::movable(in), detail::erase<std::byte>(out), crop, context);
}

/// The dense tensor that `crop` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Crop& crop) noexcept {
  detail::Checks check("crop");
  Shape cropped;
  if (!detail::check_crop(check, crop, in, cropped)) return check.status();
  return detail::with_same_codes(in, cropped);
}

/// Copies the centre of an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status center_crop(const In& in, const Out& out, const CenterCrop& crop, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::center_crop: the input and the output must have the same DataType");
  return detail_abi::run_fitted(detail::movable(in), detail::scalar_sink(out), crop, context);
}

/// The dense tensor that `center_crop` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const CenterCrop& crop) noexcept {
  return detail::fitted_info(in, crop);
}

/// Pads an HWC or NHWC image at the right and the bottom.
template <TensorView In, TensorView Out>
Status pad_to_multiple(const In& in, const Out& out, const PadToMultiple& multiple,
                       const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::pad_to_multiple: the input and the output must have the same DataType");
  return detail_abi::run_fitted(detail::movable(in), detail::scalar_sink(out), multiple, context);
}

/// The dense tensor that `pad_to_multiple` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const PadToMultiple& multiple) noexcept {
  return detail::fitted_info(in, multiple);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/crop/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
