#pragma once

#include <qkern/core/color.hpp>
#include <qkern/core/rounding.hpp>
#include <qkern/kernels/resize/descriptor.hpp>

namespace qkern {

/// Describes `extract_regions`. Where the regions lie is given with each call, or each run of a plan.
struct Regions {
  static constexpr const char* kernel = "extract_regions";  ///< Its name in messages and plans.

  Index count = 0;   ///< The images in the batch. Those for which no place is given hold the colour alone.
  Index width = 0;   ///< Of each.
  Index height = 0;  ///< Of each.
  Interpolation interpolation = Interpolation::Bilinear;  ///< The filter for boxes. Maps need it to be bilinear.
  Resampling resampling = resampling::pillow;             ///< Whose rules the resize of a box follows.
  Color color{};                                          ///< Of all that lies around the input.

  /// The pixels that are cut out for a box. As in Pillow's `crop`, each edge is rounded, with ties to even.
  /// There is always at least one.
  QKERN_ISA_TAG static constexpr ImageBox rounded(const ImageBox& box) noexcept {
    const auto nearest = [](float edge) { return static_cast<float>(detail::round_to<Index>(edge, Ties::ToEven)); };
    const ImageBox edges{nearest(box.left), nearest(box.top), nearest(box.right), nearest(box.bottom)};
    return {edges.left, edges.top, edges.right > edges.left ? edges.right : edges.left + 1,
            edges.bottom > edges.top ? edges.bottom : edges.top + 1};
  }

  /// Leads from the points of a box's image back to those of the input.
  QKERN_ISA_TAG [[nodiscard]] constexpr PointMap source_map(const ImageBox& box) const noexcept {
    const ImageBox cut = rounded(box);
    return PointMap::from_corners({cut.left, cut.top}, {cut.right, cut.top}, {cut.left, cut.bottom}, width, height);
  }
};

}  // namespace qkern
