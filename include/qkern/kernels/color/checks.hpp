#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/color/descriptor.hpp>

#include <cstddef>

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

}  // namespace qkern::inline QKERN_ISA::detail
