#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/resize/driver.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the resized shape.
inline bool check_resize(Checks& check, const Resize& resize, const TensorInfo& in, const TypeFacts& type,
                         Shape& resized) {
  if (resize.interpolation > Interpolation::Nearest) return check.refuse({"interpolation is not an Interpolation"});
  if (!check_image(check, in) || !check_unpacked(check, type)) return false;
  if (!resize.is_channels_last && looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape,
                                 ", or view it as [N * C, H, W, 1]. If its channels are last, set is_channels_last");
  }
  if (resize.interpolation == Interpolation::Bilinear && !(type.quantized && type.bits == 8)) {
    return check.refuse({"in: bilinear interpolation needs 8-bit codes, but the type is ", type.name});
  }
  const auto extent = [&](const char* name, Index value) {
    return (value >= 1 && value <= max_image_extent) ||
           check.refuse({name, " must be from 1 to ", max_image_extent, ", but is ", value});
  };
  const ImageAxes image = ImageAxes::of(in.shape);
  resized = ImageAxes{image.images, resize.height, resize.width, image.channels}.shape_like(in.shape);
  return extent("in: width", image.width) && extent("in: height", image.height) && extent("width", resize.width) &&
         extent("height", resize.height) && check.shape("out", resized);
}

template <class Targets>
void resize_image(const InputImage& in, const OutputImage& out, Interpolation interpolation, const TypeFacts& type,
                  Target target, Executor* executor) {
  if (is_simd(target) && in.has_dense_rows() && out.has_dense_rows()) {
    driver::resize<Targets>(in, out, interpolation, type, target, executor);
  } else {
    reference::resize(in, out, interpolation, type);
  }
}

template <class Targets = SimdTargets>
Status run_resize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Resize& resize,
                  const Context& context) {
  Checks check("resize");
  Shape resized;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_resize(check, resize, in.info, in.type, resized) || !check_same_codes(check, in, out, resized)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  resize_image<Targets>(InputImage(in), OutputImage(out), resize.interpolation, in.type, check.target(),
                        context.executor);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Stretches or shrinks an HWC or NHWC image.
template <TensorView In, TensorView Out>
Status resize(const In& in, const Out& out, const Resize& resize, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::resize: the input and the output must have the same DataType");
  return detail::run_resize(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), resize, context);
}

/// The dense tensor that `resize` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Resize& resize) noexcept {
  detail::Checks check("resize");
  Shape resized;
  if (!detail::check_resize(check, resize, in, detail::facts_for(in.type), resized)) return check.status();
  return detail::with_same_codes(in, resized);
}

}  // namespace qkern::inline QKERN_ISA
