#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/color/driver.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Where the chroma is: in the input's last third of rows, or in a tensor of its own.
enum class Chroma : bool { Below, Apart };

/// Also gives the output's shape.
inline bool check_yuv(Checks& check, const YuvToRgb& conversion, const TensorInfo& in, Chroma chroma, Shape& rgb) {
  if (conversion.format > YuvFormat::NV21) return check.refuse({"format is not a YuvFormat"});
  if (conversion.matrix > YuvMatrix::Bt709Full) return check.refuse({"matrix is not a YuvMatrix"});
  if (!check.shape("in", in.shape) || !check_per_tensor(check, "in", in)) return false;
  if (in.type != DataType::QAsymmU8) {
    return check.refuse(
        {"in: type must be ", facts_for(DataType::QAsymmU8).name, ", but is ", facts_for(in.type).name});
  }
  const bool is_below = chroma == Chroma::Below;
  if (in.shape.rank() >= 2 && in.shape.rank() <= 4) {
    const ImageAxes frame = ImageAxes::of(in.shape);
    rgb = ImageAxes{frame.images, is_below ? frame.height / 3 * 2 : frame.height, frame.width, 3}.shape_like(in.shape);
    if (frame.channels == 1 && frame.width % 2 == 0 && frame.height % (is_below ? 3 : 2) == 0) {
      return check.shape("out", rgb);
    }
  }
  const char* rows = is_below ? "H * 3 / 2" : "H";
  return check.refuse({"in: shape must be [", rows, ", W], [", rows, ", W, 1] or [N, ", rows,
                       ", W, 1] with even H and W, but is ", in.shape});
}

inline bool check_chroma(Checks& check, const Tensor<const std::byte>& chroma, const Tensor<std::byte>& out) {
  if (!check.operands(chroma, out, InPlace::Refused)) return false;
  const ImageAxes rgb = ImageAxes::of(out.info.shape);
  const Shape expected = ImageAxes{rgb.images, rgb.height / 2, rgb.width / 2, 2}.shape_like(out.info.shape);
  if (chroma.info.shape != expected) return check.refuse({"shape must be ", expected, ", but is ", chroma.info.shape});
  return chroma.info.type == out.info.type ||
         check.refuse({"type must be ", out.type.name, ", but is ", chroma.type.name});
}

/// The rows of a frame from `first` on, as pairs of bytes.
inline InputImage chroma_below(const InputImage& frame, Index first) {
  InputImage chroma = frame.part(0, first, frame.width / 2, first / 2);
  chroma.channels = 2;
  chroma.strides.channels = frame.strides.width;
  chroma.strides.width = 2 * frame.strides.width;
  return chroma;
}

/// `plane` holds the chroma, or is null if `in` does.
template <class Targets = SimdTargets>
Status run_yuv_to_rgb(const Tensor<const std::byte>& in, const Tensor<const std::byte>* plane,
                      const Tensor<std::byte>& out, const YuvToRgb& conversion, const Context& context) {
  Checks check("yuv_to_rgb");
  Shape shape;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_yuv(check, conversion, in.info, plane == nullptr ? Chroma::Below : Chroma::Apart, shape) ||
      !check_same_codes(check, in, out, shape)) {
    return check.status();
  }
  if (Checks second("yuv_to_rgb: chroma"); plane != nullptr && !check_chroma(second, *plane, out)) {
    return second.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage luma(in);
  const OutputImage rgb(out);
  const InputImage chroma = plane == nullptr ? chroma_below(luma, rgb.height) : InputImage(*plane);
  if (is_simd(check.target()) && luma.has_dense_rows() && chroma.has_dense_rows() && rgb.has_dense_rows()) {
    driver::yuv_to_rgb<Targets>(luma, chroma, rgb, conversion, check.target(), context.executor);
  } else {
    reference::yuv_to_rgb(luma, chroma, rgb, conversion);
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Makes `[H, W, 3]` RGB of a `QAsymmU8` frame of shape `[H * 3 / 2, W]`: H rows of luma, and then the chroma.
template <TensorView In, TensorView Out>
Status yuv_to_rgb(const In& in, const Out& out, const YuvToRgb& conversion, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::yuv_to_rgb: the input and the output must have the same DataType");
  return detail::run_yuv_to_rgb(detail::erase<const std::byte>(in), nullptr, detail::erase<std::byte>(out), conversion,
                                context);
}

/// The same from separate planes: `in` is `[H, W]` luma, and `chroma` is `[H / 2, W / 2, 2]`.
template <TensorView In, TensorView Pairs, TensorView Out>
Status yuv_to_rgb(const In& in, const Pairs& chroma, const Out& out, const YuvToRgb& conversion,
                  const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out> && detail::MayShareType<Pairs, Out>,
                "qkern::yuv_to_rgb: the input and the output must have the same DataType");
  const auto plane = detail::erase<const std::byte>(chroma);
  return detail::run_yuv_to_rgb(detail::erase<const std::byte>(in), &plane, detail::erase<std::byte>(out), conversion,
                                context);
}

/// The dense tensor that `yuv_to_rgb` makes of a whole frame.
inline Result<TensorInfo> output_info(const TensorInfo& in, const YuvToRgb& conversion) noexcept {
  detail::Checks check("yuv_to_rgb");
  Shape rgb;
  if (!detail::check_yuv(check, conversion, in, detail::Chroma::Below, rgb)) return check.status();
  return detail::with_same_codes(in, rgb);
}

}  // namespace qkern::inline QKERN_ISA
