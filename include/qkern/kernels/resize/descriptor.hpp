#pragma once

#include <qkern/core/geometry.hpp>
#include <qkern/kernels/resize/resampling.hpp>

#include <cstdint>

namespace qkern {

/// The filter with which a resize makes a pixel.
enum class Interpolation : std::uint8_t {
  Bilinear,  ///< A triangle.
  Nearest,   ///< A copy of one pixel.
  Bicubic,   ///< Keys' cubic.
  Lanczos,   ///< A windowed sinc.
  Area,      ///< The mean of the pixels that it covers: Pillow's `BOX`, or without antialiasing OpenCV's `INTER_AREA`.
};

/// How a resize by one edge rounds the other.
enum class EdgeRounding : std::uint8_t {
  Torchvision,   ///< Down, in integers.
  Transformers,  ///< As its DETR does with both edges given, and its SAM with the longest alone. Otherwise the same.
};

/// Describes `resize`. Give the size in one way: as a width and a height, by an edge, or by scales.
struct Resize {
  static constexpr const char* kernel = "resize";  ///< Its name in messages and plans.

  Index width = 0;                                        ///< Of the output.
  Index height = 0;                                       ///< Of the output.
  Interpolation interpolation = Interpolation::Bilinear;  ///< The filter.
  bool is_channels_last = false;  ///< Vouches for a shape that would be refused because it looks channels-first.
  Resampling resampling = resampling::pillow;  ///< Whose rules to follow.

  /// The length of the shorter edge. The other keeps the proportions.
  Index shortest_edge = 0;
  /// The length of the longer edge, in the same way. Beside `shortest_edge`, it is a limit: torchvision's `max_size`.
  Index longest_edge = 0;
  EdgeRounding edge_rounding = EdgeRounding::Torchvision;  ///< For those two.
  /// Output pixels for each input pixel, as ONNX's `scales`. Positions then follow it, and not the ratio of the widths.
  /// A width of 0 becomes the scaled one, rounded down. Any other must be within a pixel of the scaled one.
  double scale_x = 0;
  double scale_y = 0;  ///< The same for the height.

  /// Whether the last of 2 or 4 channels is an alpha, by which the others are weighted, as in Pillow's LA and RGBA.
  bool has_alpha = false;
  /// For `CoordinateMode::CropAndResize`: from 0, the centre of the first pixel, to 1, that of the last.
  ImageBox roi{0, 0, 1, 1};
};

}  // namespace qkern
