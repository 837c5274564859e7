// These kernels cut or extend the edges of an image. Each is a pad, so they have no reference or loops of their own.
#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/crop/descriptor.hpp>
#include <qkern/kernels/pad/checks.hpp>

#include <type_traits>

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

constexpr Pad as_pad(const CenterCrop& crop, const Shape& shape) {
  const auto start = [&](Index spare) {
    if (crop.rounding == CenterRounding::TransformersPil) return spare >> 1;
    return spare / 2 + (crop.rounding == CenterRounding::Torchvision && spare % 4 == 3 ? 1 : 0);
  };
  const ImageAxes image = ImageAxes::of(shape);
  return as_pad(Crop{start(image.width - crop.width), start(image.height - crop.height), crop.width, crop.height},
                shape);
}

constexpr Pad as_pad(const PadToMultiple& multiple, const Shape& shape) {
  const ImageAxes image = ImageAxes::of(shape);
  Pad pad =
      as_pad(Crop{0, 0, rounded_up(image.width, multiple.width), rounded_up(image.height, multiple.height)}, shape);
  pad.fill = multiple.fill;
  return pad;
}

/// For a `CenterCrop` or a `PadToMultiple`. Also gives the output's shape.
template <class Descriptor>
bool check_fitted(Checks& check, const Descriptor& how, const TensorInfo& in, Shape& fitted) {
  if constexpr (std::is_same_v<Descriptor, CenterCrop>) {
    if (how.rounding > CenterRounding::TransformersPil) return check.refuse({"rounding is not a CenterRounding"});
  }
  return check_channels_last(check, in) && check_extent(check, "width", how.width) &&
         check_extent(check, "height", how.height) && check_pad(check, as_pad(how, in.shape), in.shape, fitted);
}

template <class Descriptor>
Result<TensorInfo> fitted_info(const TensorInfo& in, const Descriptor& how) {
  Checks check(Descriptor::kernel);
  Shape fitted;
  if (!check_fitted(check, how, in, fitted)) return check.status();
  return with_same_codes(in, fitted);
}

}  // namespace qkern::inline QKERN_ISA::detail
