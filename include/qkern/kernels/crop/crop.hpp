#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/crop/descriptor.hpp>
#include <qkern/kernels/pad/pad.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the cropped shape.
inline bool check_crop(Checks& check, const Crop& crop, const TensorInfo& in, Shape& cropped) {
  if (!check_image(check, in)) return false;
  if (looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape, ", or use pad with negative amounts, which crops any axes");
  }
  const ImageAxes image = ImageAxes::of(in.shape);
  const auto fits = [&](const char* start_name, Index start, const char* name, Index count, Index extent) {
    return (start >= 0 && count >= 0 && count <= extent - start) ||
           check.refuse({start_name, start, " and ", name, count, " do not lie within the image's ", name, extent});
  };
  cropped = ImageAxes{image.images, crop.height, crop.width, image.channels}.shape_like(in.shape);
  return fits("x ", crop.x, "width ", crop.width, image.width) &&
         fits("y ", crop.y, "height ", crop.height, image.height);
}

/// The negative pad that does a checked crop.
constexpr Pad as_pad(const Crop& crop, const Shape& shape) {
  const ImageAxes image = ImageAxes::of(shape);
  const ImageAxes after{0, crop.y + crop.height - image.height, crop.x + crop.width - image.width, 0};
  return {.before = ImageAxes{0, -crop.y, -crop.x, 0}.shape_like(shape), .after = after.shape_like(shape)};
}

inline Status run_crop(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Crop& crop,
                       PackedCopy packed_copy, const Context& context) {
  Checks check("crop");
  Shape cropped;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_crop(check, crop, in.info, cropped) || !check_same_codes(check, in, out, cropped)) {
    return check.status();
  }
  // With the same codes and no border, nothing is decoded or encoded.
  return run_pad({in, nullptr}, {out, nullptr, {}}, as_pad(crop, in.info.shape), packed_copy, nullptr, context);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Copies a rectangle out of an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status crop(const In& in, const Out& out, const Crop& crop, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::crop: the input and the output must have the same DataType");
  return detail::run_crop(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), crop,
                          detail::packed_copy_for<Out>(), context);
}

/// The dense tensor that `crop` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Crop& crop) noexcept {
  detail::Checks check("crop");
  Shape cropped;
  if (!detail::check_crop(check, crop, in, cropped)) return check.status();
  return detail::with_same_codes(in, cropped);
}

}  // namespace qkern::inline QKERN_ISA
