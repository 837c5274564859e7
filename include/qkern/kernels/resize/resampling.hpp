// How a library resizes. Each has its own rules, and a model does best with those that it was trained with.
#pragma once

#include <cstdint>

namespace qkern {

/// Where pixel i of m lies among n, as a position at which source pixel x has its centre at x. The names are ONNX's.
enum class CoordinateMode : std::uint8_t {
  HalfPixel,           ///< `(i + 0.5) * n / m - 0.5`, so that the edges meet.
  PytorchHalfPixel,    ///< The same, except that a single pixel lies at 0.
  HalfPixelSymmetric,  ///< The same as the first, except that a given scale keeps the centre in place.
  AlignCorners,        ///< `i * (n - 1) / (m - 1)`, so that the centres of the end pixels meet.
  Asymmetric,          ///< `i * n / m`.
  CropAndResize,       ///< `AlignCorners` within `Resize::roi`. A single pixel lies at its middle.
};

/// Which pixel `Interpolation::Nearest` copies. The first four are those libraries' own, whatever the coordinates are.
enum class NearestRule : std::uint8_t {
  Pillow,      ///< The one under the centre, which is found by adding up steps in f64.
  OpenCv,      ///< The one under the left edge.
  Torch,       ///< The same in f32: torchvision's `NEAREST`.
  TorchExact,  ///< The one under the centre, in f32: torchvision's `NEAREST_EXACT`.
  Tflite,      ///< As TFLite rounds each of its coordinate modes, in f32.
  Floor,       ///< The position, rounded down.
  Ceil,        ///< The position, rounded up.
  HalfDown,    ///< The nearest to the position, with ties down: ONNX's `round_prefer_floor`.
  HalfUp,      ///< The nearest to the position, with ties up: ONNX's `round_prefer_ceil`.
};

/// How 8-bit codes are weighted and rounded. All other types are weighted in f32.
enum class ResizeArithmetic : std::uint8_t {
  Pillow,       ///< With 22-bit weights, and a rounding to 8 bits after each axis.
  Torchvision,  ///< The same with 16-bit weights, and always the width first.
  OpenCv,       ///< Bilinear with 11-bit weights, as `INTER_LINEAR`. The other filters come within one level of OpenCV.
  Float,        ///< In f32, with one rounding at the end, in which ties go to even.
};

/// The rules of a resize. Start from a preset, and change members to suit another runtime.
struct Resampling {
  CoordinateMode coordinates = CoordinateMode::HalfPixel;  ///< Where each pixel is sampled.
  NearestRule nearest = NearestRule::Pillow;               ///< For `Interpolation::Nearest` alone.
  ResizeArithmetic arithmetic = ResizeArithmetic::Pillow;  ///< For 8-bit codes alone.
  bool antialias = true;           ///< Whether the filter widens as the image shrinks, so that every pixel counts.
  bool excludes_outside = true;    ///< Whether the filter stops at an edge. If not, the edge's pixel repeats beyond it.
  std::uint8_t lanczos_lobes = 3;  ///< From 2 to 4.
  float cubic_a = -0.5f;           ///< The parameter of Keys' cubic, from -1 to 0.
};

/// Each library's rules.
namespace resampling {
/// Pillow's `Image.resize`.
inline constexpr Resampling pillow{};
/// torchvision's `resize` of a `uint8` tensor on an x86 CPU, with its default of antialiasing.
inline constexpr Resampling torchvision{.nearest = NearestRule::Torch, .arithmetic = ResizeArithmetic::Torchvision};
/// OpenCV's `cv::resize`.
inline constexpr Resampling opencv{.nearest = NearestRule::OpenCv,
                                   .arithmetic = ResizeArithmetic::OpenCv,
                                   .antialias = false,
                                   .excludes_outside = false,
                                   .lanczos_lobes = 4,
                                   .cubic_a = -0.75f};
/// The textbook formulas in f32, with no antialiasing. These are the default attributes of ONNX's Resize.
inline constexpr Resampling plain{.nearest = NearestRule::HalfDown,
                                  .arithmetic = ResizeArithmetic::Float,
                                  .antialias = false,
                                  .excludes_outside = false,
                                  .cubic_a = -0.75f};
}  // namespace resampling

}  // namespace qkern
