#pragma once

#include <qkern/core/geometry.hpp>
#include <qkern/engine/image.hpp>
#include <qkern/kernels/resize/axis.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// A position in the input, in fixed point, at which pixel i has its centre at i.
struct WarpPosition {
  static constexpr int fraction_bits = 16;

  Index x;
  Index y;
};

/// A position is the sum of a term for the output's column and one for its row. Each is rounded by itself, so vector
/// code gets the same positions from two tables, however it cuts up the output.
class WarpGrid {
 public:
  /// The first bits of a position's fraction are its weight.
  static constexpr int weight_bits = 12;
  /// The sums along a row lose this many bits, so that they fit 16.
  static constexpr int dropped_bits = 5;
  static constexpr int sum_bits = 2 * weight_bits - dropped_bits;

  explicit constexpr WarpGrid(const PointMap& map) : map_(map) {}

  [[nodiscard]] constexpr const PointMap& map() const { return map_; }

  [[nodiscard]] constexpr WarpPosition column_term(Index x) const { return {term(map_.xx, x, 0), term(map_.yx, x, 0)}; }

  [[nodiscard]] constexpr WarpPosition row_term(Index y) const {
    constexpr double half_weight = 0.5 / (1 << weight_bits);  // So that cutting the fraction rounds it.
    return {term(map_.xy, y, map_.x0 - 0.5 + half_weight), term(map_.yy, y, map_.y0 - 0.5 + half_weight)};
  }

  [[nodiscard]] constexpr WarpPosition at(Index x, Index y) const {
    const WarpPosition column = column_term(x);
    const WarpPosition row = row_term(y);
    return {column.x + row.x, column.y + row.y};
  }

 private:
  static constexpr Index term(double slope, Index i, double start) {
    return floor_of((rounded_product(slope, as_real(i) + 0.5) + start) * (1 << WarpPosition::fraction_bits) + 0.5);
  }

  PointMap map_;
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Of one image.
inline void warp(const BorderedImage& in, const OutputImage& out, const WarpGrid& grid, const TypeFacts& type) {
  constexpr Index whole = 1 << WarpGrid::weight_bits;
  const auto weight = [](Index position) {
    return position >> (WarpPosition::fraction_bits - WarpGrid::weight_bits) & (whole - 1);
  };
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    const WarpPosition at = grid.at(x, y);
    const Index left = at.x >> WarpPosition::fraction_bits;
    const Index top = at.y >> WarpPosition::fraction_bits;
    for (Index c = 0; c < out.channels; ++c) {
      const auto along = [&](Index row) {
        return (code_in(in.at(0, row, left, c), type) * (whole - weight(at.x)) +
                code_in(in.at(0, row, left + 1, c), type) * weight(at.x)) >>
               WarpGrid::dropped_bits;
      };
      const Index sum = along(top) * (whole - weight(at.y)) + along(top + 1) * weight(at.y);
      *out.at(image, y, x, c) = static_cast<std::byte>((sum + (1 << (WarpGrid::sum_bits - 1))) >> WarpGrid::sum_bits);
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
