// Checks a resize, and works out its size.
#pragma once

#include <qkern/engine/image_checks.hpp>
#include <qkern/kernels/resize/edges.hpp>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_resampling(Checks& check, Interpolation interpolation, const Resampling& rules) {
  if (interpolation > Interpolation::Area) return check.refuse({"interpolation is not an Interpolation"});
  if (rules.coordinates > CoordinateMode::CropAndResize) return check.refuse({"coordinates is not a CoordinateMode"});
  if (rules.nearest > NearestRule::HalfUp) return check.refuse({"nearest is not a NearestRule"});
  if (rules.arithmetic > ResizeArithmetic::Float) return check.refuse({"arithmetic is not a ResizeArithmetic"});
  if (rules.lanczos_lobes < 2 || rules.lanczos_lobes > 4) {
    return check.refuse({"lanczos_lobes must be from 2 to 4, but is ", rules.lanczos_lobes});
  }
  if (!(rules.cubic_a >= -1 && rules.cubic_a <= 0)) return check.refuse({"cubic_a must be from -1 to 0"});
  if (rules.coordinates == CoordinateMode::HalfPixel) return true;
  if (interpolation == Interpolation::Area) return check.refuse({"Area needs coordinates to be HalfPixel"});
  return interpolation != Interpolation::Nearest || rules.nearest >= NearestRule::Tflite ||
         check.refuse({"a library's own nearest rule has its own coordinates; set nearest too, as to Floor"});
}

inline bool check_resized_type(Checks& check, const Resize& resize, const TensorInfo& in, const TypeFacts& type) {
  if (!check_unpacked(check, type)) return false;
  const bool can_be_weighted = type.quantized ? type.bits <= 16 : in.type <= DataType::BFloat16;
  if (resize.interpolation != Interpolation::Nearest && !can_be_weighted) {
    return check.refuse({"in: only Nearest can resize ", type.name,
                         "; the filters take 8 or 16-bit codes, Float32, "
                         "Float16 and BFloat16"});
  }
  const Index channels = ImageAxes::of(in.shape).channels;
  return !resize.has_alpha || (in.type == DataType::QAsymmU8 && (channels == 2 || channels == 4)) ||
         check.refuse({"has_alpha needs 2 or 4 channels of QAsymmU8, but in has ", channels, " of ", type.name});
}

/// Gives `size` the width and the height for a resize by its edges.
inline bool check_edges(Checks& check, const Resize& resize, const ImageAxes& in, ImageAxes& size) {
  if (resize.width != 0 || resize.height != 0 || resize.scale_x != 0 || resize.scale_y != 0) {
    return check.refuse({"shortest_edge and longest_edge cannot be given beside a width, a height or a scale"});
  }
  if ((resize.shortest_edge != 0 && !check_extent(check, "shortest_edge", resize.shortest_edge)) ||
      (resize.longest_edge != 0 && !check_extent(check, "longest_edge", resize.longest_edge))) {
    return false;
  }
  if (resize.edge_rounding > EdgeRounding::Transformers) return check.refuse({"edge_rounding is not an EdgeRounding"});
  const Edges edges = resized_edges({lesser(in.width, in.height), larger(in.width, in.height)}, resize);
  const bool is_upright = in.width < in.height;
  size.width = is_upright ? edges.shorter : edges.longer;
  size.height = is_upright ? edges.longer : edges.shorter;
  return true;
}

/// Gives an extent of 0 the scaled one.
inline bool check_scale(Checks& check, const char* name, double scale, Index in, Index& out) {
  if (scale == 0) return true;
  const double scaled = rounded_product(scale, as_real(in));
  if (!(scaled >= (out == 0 ? 1 : 0.5) && scaled <= as_real(max_image_extent))) {
    return check.refuse({name, " must give from 1 to ", max_image_extent, " pixels"});
  }
  if (out == 0) out = floor_of(scaled);
  return (scaled - 1 < as_real(out) && as_real(out) < scaled + 1) ||
         check.refuse({name, " gives ", floor_of(scaled), " pixels, but ", out, " are asked for"});
}

inline bool check_roi(Checks& check, const Resize& resize) {
  const ImageBox& roi = resize.roi;
  if (resize.resampling.coordinates != CoordinateMode::CropAndResize) {
    return (roi.left == 0 && roi.top == 0 && roi.right == 1 && roi.bottom == 1) ||
           check.refuse({"roi needs coordinates to be CropAndResize"});
  }
  return (0 <= roi.left && roi.left <= roi.right && roi.right <= 1 && 0 <= roi.top && roi.top <= roi.bottom &&
          roi.bottom <= 1) ||
         check.refuse({"roi must lie from 0 to 1, with its edges in order"});
}

/// Also gives the resized shape.
QKERN_NOINLINE inline bool check_resize(Checks& check, const Resize& resize, const TensorInfo& in,
                                        const TypeFacts& type, Shape& resized) {
  if (!check_resampling(check, resize.interpolation, resize.resampling) || !check_image(check, in)) return false;
  if (!resize.is_channels_last && looks_channels_first(in.shape)) {
    return refuse_channels_first(check, in.shape,
                                 ", or view it as [N * C, H, W, 1]. If its channels are last, set is_channels_last");
  }
  const ImageAxes image = ImageAxes::of(in.shape);
  if (!check_resized_type(check, resize, in, type) || !check_extent(check, "in: width", image.width) ||
      !check_extent(check, "in: height", image.height) || !check_roi(check, resize)) {
    return false;
  }
  ImageAxes size{image.images, resize.height, resize.width, image.channels};
  const bool is_sized = resize.shortest_edge != 0 || resize.longest_edge != 0
                            ? check_edges(check, resize, image, size)
                            : check_scale(check, "scale_x", resize.scale_x, image.width, size.width) &&
                                  check_scale(check, "scale_y", resize.scale_y, image.height, size.height);
  resized = size.shape_like(in.shape);
  return is_sized && check_extent(check, "width", size.width) && check_extent(check, "height", size.height) &&
         check.shape("out", resized);
}

}  // namespace qkern::inline QKERN_ISA::detail
