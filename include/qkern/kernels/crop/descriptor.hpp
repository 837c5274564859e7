#pragma once

#include <qkern/kernels/pad/descriptor.hpp>

#include <cstdint>

namespace qkern {

/// Describes `crop`: a rectangle of pixels, which must lie within the image.
struct Crop {
  static constexpr const char* kernel = "crop";  ///< Its name in messages and plans.

  Index x = 0;       ///< The first column.
  Index y = 0;       ///< The first row.
  Index width = 0;   ///< The number of columns.
  Index height = 0;  ///< The number of rows.
};

/// Which way a centre crop leans when an odd number of pixels is left over.
enum class CenterRounding : std::uint8_t {
  Torchvision,      ///< Half of them is rounded to even, as in torchvision's `center_crop` and in timm.
  Transformers,     ///< Half of them is rounded down, as in the image processors of transformers.
  TransformersPil,  ///< The same, except that an odd pixel of a border goes before the image, and not after.
};

/// Describes a `crop` at the centre. As in those libraries, an image that is too small gets a border of real zeros.
struct CenterCrop {
  static constexpr const char* kernel = "center_crop";  ///< Its name in messages and plans.

  Index width = 0;                                        ///< The number of columns.
  Index height = 0;                                       ///< The number of rows.
  CenterRounding rounding = CenterRounding::Torchvision;  ///< Whose rule to follow.
};

/// Describes a `pad` of an image's right and bottom edges, up to multiples of a size such as a model's stride.
struct PadToMultiple {
  static constexpr const char* kernel = "pad_to_multiple";  ///< Its name in messages and plans.

  Index width = 0;   ///< The output's width is a multiple of this,
  Index height = 0;  ///< and its height of this.
  Fill fill{};       ///< What the border holds.
};

}  // namespace qkern
