// What a checked `Resize` comes to, for an image of one size and type. The reference and the driver both follow it.
#pragma once

#include <qkern/engine/image.hpp>
#include <qkern/kernels/resize/filter.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

enum class ResizeMethod : std::uint8_t {
  Pick,   // Copies one pixel.
  Blend,  // Weights four pixels of 8-bit codes, as OpenCV's linear resize does.
  Fixed,  // Filters 8-bit codes along one axis and then the other, in fixed point.
  Real,   // Filters along one axis and then the other, in f32.
};

/// A filter, and how its weights are rounded.
struct FilterPass {
  Filter filter;
  int bits = 0;  // The fractional bits of a weight, if the method is `Fixed`.
};

struct ResizeRecipe {
  static constexpr int pillow_bits = 22;

  /// `out` is the size that `resize` asks for.
  QKERN_NOINLINE ResizeRecipe(const ImageAxes& in, const ImageAxes& out, DataType data_type, const TypeFacts& facts,
                              const Resize& resize)
      : columns{{{in.width, out.width, resize.resampling, resize.scale_x, resize.roi.left, resize.roi.right},
                 resize.interpolation,
                 grows(in, out)}},
        rows{{{in.height, out.height, resize.resampling, resize.scale_y, resize.roi.top, resize.roi.bottom},
              resize.interpolation,
              grows(in, out)}},
        interpolation(resize.interpolation),
        type(data_type),
        elements(&facts),
        method(method_for(resize.resampling, in, out)),
        has_alpha(resize.has_alpha && method != ResizeMethod::Pick) {
    // Rows are the cheaper to sum, but as many must be held as there are taps, and floats make them long.
    if (method == ResizeMethod::Real) filters_rows_first = out.height < in.height && rows.filter.most_taps() <= 12;
    if (method != ResizeMethod::Fixed) return;
    const ResizeArithmetic arithmetic = resize.resampling.arithmetic;
    has_long_weights = arithmetic == ResizeArithmetic::Pillow;
    columns.bits = has_long_weights ? pillow_bits : columns.filter.bits_for_short_weights();
    rows.bits = has_long_weights ? pillow_bits : rows.filter.bits_for_short_weights();
    // Pillow has a rule for the order. OpenCV's area resize leaves it open, and rows are the cheaper to sum.
    const Index rows_lost = in.height - out.height;
    filters_rows_first = has_long_weights ? rows_lost > 0 && rows_lost > 2 * (in.width - out.width)
                                          : arithmetic == ResizeArithmetic::OpenCv;
  }

  /// Whether the output is the input.
  [[nodiscard]] bool is_identity() const {
    return columns.filter.axis().is_identity() && rows.filter.axis().is_identity();
  }

  FilterPass columns;
  FilterPass rows;
  Interpolation interpolation;
  DataType type;
  const TypeFacts* elements;
  ResizeMethod method;
  bool has_alpha;
  bool has_long_weights = false;    // Whether they may need more than 16 bits.
  bool filters_rows_first = false;  // Whether the height changes before the width.

 private:
  static bool grows(const ImageAxes& in, const ImageAxes& out) {
    return out.width > in.width || out.height > in.height;
  }

  [[nodiscard]] ResizeMethod method_for(const Resampling& rules, const ImageAxes& in, const ImageAxes& out) const {
    if (interpolation == Interpolation::Nearest || is_identity()) return ResizeMethod::Pick;
    if (elements->bits != 8 || rules.arithmetic == ResizeArithmetic::Float) return ResizeMethod::Real;
    if (rules.arithmetic != ResizeArithmetic::OpenCv) return ResizeMethod::Fixed;
    if (rules.antialias) return ResizeMethod::Real;
    if (interpolation == Interpolation::Area) {
      if (grows(in, out)) return ResizeMethod::Blend;
      // The errors of more rounded weights than this could add up to a level.
      constexpr Index most_fixed_taps = 4096;
      const bool is_long = larger(columns.filter.most_taps(), rows.filter.most_taps()) > most_fixed_taps;
      return is_long ? ResizeMethod::Real : ResizeMethod::Fixed;
    }
    // OpenCV halves an image by taking means. With 1, 3 or 4 channels that equals its blend, but else ties go to even.
    const bool takes_even_means = columns.filter.axis().shrinkage() == 2 && rows.filter.axis().shrinkage() == 2 &&
                                  (in.channels == 2 || in.channels > 4);
    return interpolation == Interpolation::Bilinear && !takes_even_means ? ResizeMethod::Blend : ResizeMethod::Real;
  }
};

/// A tap of a row: one that lies beyond an edge moves onto it, and keeps its weight.
struct RowTap {
  Index upper;
  Index lower;
  std::int32_t upper_weight;
  std::int32_t lower_weight;
};

inline RowTap row_tap(const ResizeRecipe& recipe, Index y) {
  const ResizeAxis& axis = recipe.rows.filter.axis();
  const BlendTap tap = axis.blend_tap(y, recipe.interpolation);
  const Index second = tap.second_weight > 0 ? tap.first + 1 : tap.first;
  return {clamped(tap.first, 0, axis.in() - 1), clamped(second, 0, axis.in() - 1), tap.first_weight, tap.second_weight};
}

/// A tap of a column: where one lies beyond an edge, the pixel at the edge gets all of the weight.
inline BlendTap column_tap(const ResizeRecipe& recipe, Index x) {
  const ResizeAxis& axis = recipe.columns.filter.axis();
  const BlendTap tap = axis.blend_tap(x, recipe.interpolation);
  if (tap.first >= 0 && tap.first < axis.in() - 1) return tap;
  return {clamped(tap.first, 0, axis.in() - 1), static_cast<std::int32_t>(whole_blend_weight), 0};
}

}  // namespace qkern::inline QKERN_ISA::detail
