#pragma once

#include <qkern/engine/frame_checks.hpp>
#include <qkern/kernels/color/descriptor.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Where the chroma is: in the input, or in a tensor of its own.
enum class Chroma : bool { Within, Apart };

constexpr bool is_packed_yuv(YuvFormat format) { return format == YuvFormat::YUYV || format == YuvFormat::UYVY; }
constexpr bool is_planar_yuv(YuvFormat format) { return format == YuvFormat::I420 || format == YuvFormat::YV12; }

/// Whether this is what `YuvFrame::info` gives.
constexpr bool stands_for_frame(const TensorInfo& info) {
  return info.type == DataType::QAsymmU8 && info.shape.rank() == 3 && info.shape[2] == 3;
}

/// The RGB that is made of `in`. Ten bits become eight, so their scale does not carry over.
constexpr TensorInfo rgb_info(const TensorInfo& in, const Shape& shape) {
  return in.type == DataType::QAsymmU8 ? with_same_codes(in, shape) : TensorInfo{DataType::QAsymmU8, shape};
}

inline bool check_conversion(Checks& check, const YuvToRgb& conversion) {
  if (conversion.format > YuvFormat::P010) return check.refuse({"format is not a YuvFormat"});
  return conversion.matrix <= YuvMatrix::Bt2020Full || check.refuse({"matrix is not a YuvMatrix"});
}

/// For a frame in a tensor. Also gives the output's shape.
inline bool check_yuv(Checks& check, const YuvToRgb& conversion, const TensorInfo& in, Chroma chroma, Shape& rgb) {
  if (!check_conversion(check, conversion) || !check.shape("in", in.shape) || !check_per_tensor(check, "in", in))
    return false;
  const DataType type = conversion.format == YuvFormat::P010 ? DataType::QAsymmU16 : DataType::QAsymmU8;
  if (in.type != type)
    return check.refuse({"in: type must be ", facts_for(type).name, ", but is ", facts_for(in.type).name});
  const bool is_packed = is_packed_yuv(conversion.format);
  if (chroma == Chroma::Apart && (is_packed || is_planar_yuv(conversion.format))) {
    return check.refuse({"format must be NV12, NV21 or P010 for two tensors; give any other planes as a YuvFrame"});
  }
  if (in.shape.rank() >= 2 && in.shape.rank() <= 4) {
    const ImageAxes frame = ImageAxes::of(in.shape);
    const bool has_rows_below = chroma == Chroma::Within && !is_packed;
    rgb = ImageAxes{frame.images, has_rows_below ? frame.height / 3 * 2 : frame.height, frame.width, 3}.shape_like(
        in.shape);
    if (frame.channels == (is_packed ? 2 : 1) && (chroma == Chroma::Apart || frame.width % 2 == 0) &&
        (!has_rows_below || frame.height % 3 == 0)) {
      return check.shape("out", rgb);
    }
  }
  const char* shapes = chroma == Chroma::Apart ? "[H, W], [H, W, 1] or [N, H, W, 1]"
                       : is_packed             ? "[H, W, 2] or [N, H, W, 2] with an even W"
                                   : "[H * 3 / 2, W], [H * 3 / 2, W, 1] or [N, H * 3 / 2, W, 1] with even H and W";
  return check.refuse({"in: shape must be ", shapes, ", but is ", in.shape,
                       chroma == Chroma::Apart ? "" : "; a YuvFrame can have any size"});
}

/// Where rows are padded, libraries disagree on where the chroma rows of I420 and YV12 lie.
inline bool check_yuv_strides(Checks& check, const YuvToRgb& conversion, const TensorInfo& in) {
  if (!is_planar_yuv(conversion.format) || in.element_count() == 0) return true;
  const ImageAxes strides = ImageAxes::of(strides_of(in));
  return (strides.width == 1 && strides.height == ImageAxes::of(in.shape).width) ||
         check.refuse({"in: a tensor of I420 or YV12 must be dense, but has strides ", in.strides, "; use a YuvFrame"});
}

inline bool check_chroma(Checks& check, const Tensor<const std::byte>& chroma, const Tensor<const std::byte>& luma,
                         const Tensor<std::byte>& out) {
  if (!check.operands(chroma, out, InPlace::Refused)) return false;
  const ImageAxes rgb = ImageAxes::of(out.info.shape);
  const Shape expected = ImageAxes{rgb.images, (rgb.height + 1) / 2, (rgb.width + 1) / 2, 2}.shape_like(out.info.shape);
  if (chroma.info.shape != expected) return check.refuse({"shape must be ", expected, ", but is ", chroma.info.shape});
  return chroma.info.type == luma.info.type ||
         check.refuse({"type must be ", luma.type.name, ", but is ", chroma.type.name});
}

/// For an input that has no 8-bit codes for the output to keep.
inline bool check_rgb(Checks& check, const Tensor<std::byte>& out, const Shape& shape) {
  return check.output_shape(out.info, shape) && check_per_tensor(check, "out", out.info) &&
         (out.info.type == DataType::QAsymmU8 || check.refuse({"out: type must be QAsymmU8, but is ", out.type.name}));
}

}  // namespace qkern::inline QKERN_ISA::detail
