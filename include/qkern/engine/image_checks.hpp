// The argument checks that the image kernels share.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/engine/image.hpp>
#include <qkern/engine/operands.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// That codes keep their meaning wherever they move.
inline bool check_per_tensor(Checks& check, const char* name, const TensorInfo& info) {
  return !info.quantization.has_axis || check.refuse({name, ": quantization must be per tensor"});
}

inline bool check_unpacked(Checks& check, const TypeFacts& type) {
  return !type.is_packed() || check.refuse({"in: type must not be packed, but is ", type.name});
}

/// Whether a tensor has the shape of `[C, H, W]` or `[N, C, H, W]`: as few rows as a picture has channels, and more
/// channels than one has.
constexpr bool looks_channels_first(const Shape& shape) {
  if (shape.rank() != 3 && shape.rank() != 4) return false;
  const ImageAxes image = ImageAxes::of(shape);
  return 1 <= image.height && image.height <= 4 && image.width >= 8 && image.channels >= 8;
}

/// `otherwise` says what to do with a tensor whose channels really are last.
QKERN_COLD inline bool refuse_channels_first(Checks& check, const Shape& shape, const char* otherwise) {
  return check.refuse({"in: shape ", shape, " looks channels-first; permute it to [N, H, W, C] first", otherwise});
}

inline bool check_image(Checks& check, const TensorInfo& in) {
  if (!check.shape("in", in.shape) || !check_per_tensor(check, "in", in)) return false;
  return in.shape.rank() == 3 || in.shape.rank() == 4 ||
         check.refuse({"in: shape must be [H, W, C] or [N, H, W, C], but is ", in.shape});
}

/// `check_image`, for a kernel that would misread a tensor whose channels are first.
inline bool check_channels_last(Checks& check, const TensorInfo& in) {
  return check_image(check, in) && (!looks_channels_first(in.shape) || refuse_channels_first(check, in.shape, ""));
}

inline bool check_extent(Checks& check, const char* name, Index value, Index most = max_image_extent) {
  return (value >= 1 && value <= most) || check.refuse({name, " must be from 1 to ", most, ", but is ", value});
}

/// That `out` has the given shape, and the type and parameters of `in`.
inline bool check_same_codes(Checks& check, const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                             const Shape& shape) {
  if (!check.output_shape(out.info, shape) || !check_per_tensor(check, "out", out.info)) return false;
  if (out.info.type != in.info.type) {
    return check.refuse({"out: type must be ", in.type.name, ", but is ", out.type.name});
  }
  return decode_alike(affine_at(out.info.quantization, 0), affine_at(in.info.quantization, 0)) ||
         check.refuse({"out: scale and zero point must be those of in"});
}

/// A dense tensor with the type and parameters of `in`.
constexpr TensorInfo with_same_codes(const TensorInfo& in, const Shape& shape) {
  return {.type = in.type, .shape = shape, .quantization = in.quantization};
}

}  // namespace qkern::inline QKERN_ISA::detail
