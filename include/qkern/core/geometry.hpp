// Places in an image. Pixel i covers the coordinates from i to i + 1, so its centre is at i + 0.5.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/float_bits.hpp>

#include <cstddef>
#include <span>

namespace qkern {

/// A position in an image.
struct ImagePoint {
  float x = 0;  ///< From the left edge.
  float y = 0;  ///< From the top edge.
};

/// An upright rectangle, by its edges.
struct ImageBox {
  float left = 0;    ///< The least x.
  float top = 0;     ///< The least y.
  float right = 0;   ///< The greatest x.
  float bottom = 0;  ///< The greatest y.
};

/// An affine map from the points of an output to those of its source: x becomes `xx * x + xy * y + x0`, and y becomes
/// `yx * x + yy * y + y0`.
struct PointMap {
  double xx = 1;  ///< How far the source's x moves for each column of the output,
  double xy = 0;  ///< and for each row.
  double x0 = 0;  ///< The source's x at the output's top left corner.
  double yx = 0;  ///< How far the source's y moves for each column of the output,
  double yy = 1;  ///< and for each row.
  double y0 = 0;  ///< The source's y at the output's top left corner.

  /// Where a point of the output lies in the source.
  QKERN_ISA_TAG [[nodiscard]] constexpr ImagePoint source_point(ImagePoint point) const noexcept {
    const auto x = static_cast<double>(point.x);
    const auto y = static_cast<double>(point.y);
    return {static_cast<float>(dot(xx, x, xy, y) + x0), static_cast<float>(dot(yx, x, yy, y) + y0)};
  }

  /// The least upright box in the source that holds a box of the output.
  QKERN_ISA_TAG [[nodiscard]] constexpr ImageBox source_box(const ImageBox& box) const noexcept {
    const ImagePoint first = source_point({box.left, box.top});
    ImageBox bounds{first.x, first.y, first.x, first.y};
    for (int corner = 1; corner < 4; ++corner) {
      const ImagePoint at = source_point({corner % 2 == 0 ? box.left : box.right, corner < 2 ? box.top : box.bottom});
      bounds = {at.x < bounds.left ? at.x : bounds.left, at.y < bounds.top ? at.y : bounds.top,
                at.x > bounds.right ? at.x : bounds.right, at.y > bounds.bottom ? at.y : bounds.bottom};
    }
    return bounds;
  }

  /// This map, and then that of an earlier stage, whose output is this one's source.
  QKERN_ISA_TAG [[nodiscard]] constexpr PointMap then(const PointMap& earlier) const noexcept {
    const PointMap& e = earlier;
    return {dot(e.xx, xx, e.xy, yx), dot(e.xx, xy, e.xy, yy), dot(e.xx, x0, e.xy, y0) + e.x0,
            dot(e.yx, xx, e.yy, yx), dot(e.yx, xy, e.yy, yy), dot(e.yx, x0, e.yy, y0) + e.y0};
  }

  /// The map from the source to the output. If there is none, the result is not finite, and kernels refuse it.
  QKERN_ISA_TAG [[nodiscard]] constexpr PointMap inverse() const noexcept {
    const double area = dot(xx, yy, -xy, yx);
    return PointMap{1, 0, -x0, 0, 1, -y0}.then({yy / area, -xy / area, 0, -yx / area, xx / area, 0});
  }

  /// The same map as a matrix for `cv::warpAffine`, which leads from the source to the output, and has pixel i at i.
  QKERN_ISA_TAG static constexpr PointMap from_opencv(const PointMap& matrix) noexcept {
    return PointMap{1, 0, -0.5, 0, 1, -0.5}.then(matrix.inverse()).then({1, 0, 0.5, 0, 1, 0.5});
  }

  /// The map that fills an output of `width` by `height` with a parallelogram of the source, such as a rotated box. The
  /// points are those that become the output's corners.
  QKERN_ISA_TAG static constexpr PointMap from_corners(ImagePoint top_left, ImagePoint top_right,
                                                       ImagePoint bottom_left, Index width, Index height) noexcept {
    const auto x = static_cast<double>(top_left.x);
    const auto y = static_cast<double>(top_left.y);
    const auto columns = static_cast<double>(width);
    const auto rows = static_cast<double>(height);
    return {(static_cast<double>(top_right.x) - x) / columns, (static_cast<double>(bottom_left.x) - x) / rows, x,
            (static_cast<double>(top_right.y) - y) / columns, (static_cast<double>(bottom_left.y) - y) / rows, y};
  }

  /// The turn, scale and shift that put `landmarks` of the source nearest to where they are `wanted` in the output, by
  /// least squares, as in face alignment. Unless both hold as many points, and two differ, the result is not finite.
  QKERN_ISA_TAG static constexpr PointMap aligning(std::span<const ImagePoint> landmarks,
                                                   std::span<const ImagePoint> wanted) noexcept {
    // As complex numbers, wanted = factor * landmark + shift, which is a line to fit.
    const std::size_t count = landmarks.size() == wanted.size() ? landmarks.size() : 0;
    const PointMap from = centring(landmarks.data(), count);
    const PointMap to = centring(wanted.data(), count);
    double real = 0;
    double imaginary = 0;
    double spread = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double x = static_cast<double>(landmarks[i].x) - from.x0;
      const double y = static_cast<double>(landmarks[i].y) - from.y0;
      const double u = static_cast<double>(wanted[i].x) - to.x0;
      const double v = static_cast<double>(wanted[i].y) - to.y0;
      real += dot(x, u, y, v);
      imaginary += dot(x, v, -y, u);
      spread += dot(x, x, y, y);
    }
    const PointMap factor{real / spread, -imaginary / spread, 0, imaginary / spread, real / spread, 0};
    return to.inverse().then(factor.inverse()).then(from);
  }

 private:
  QKERN_ISA_TAG static constexpr double dot(double a, double b, double c, double d) noexcept {
    return detail::rounded_product(a, b) + detail::rounded_product(c, d);
  }

  /// The shift that takes the origin to the mean of some points.
  QKERN_ISA_TAG static constexpr PointMap centring(const ImagePoint* points, std::size_t count) noexcept {
    PointMap shift{};
    for (std::size_t i = 0; i < count; ++i) {
      shift.x0 += static_cast<double>(points[i].x) / static_cast<double>(count);
      shift.y0 += static_cast<double>(points[i].y) / static_cast<double>(count);
    }
    return shift;
  }
};

}  // namespace qkern
