#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/kernels/lrn/descriptor.hpp>

#include <cmath>

namespace qkern::inline QKERN_ISA::detail {

/// A local response normalization with its conventions worked out for one shape.
struct LrnWindow {
  /// The window spans offsets `-before..after` along `axis`.
  struct Span {
    int axis = 0;
    Index before = 0;
    Index after = 0;
  };

  Span outer;          // The height in 2D. Otherwise it spans offset 0 alone.
  Span inner;          // The channels or the width.
  double coefficient;  // Of the sum of squares.
  double beta;
  double bias;

  static constexpr LrnWindow of(const LocalResponseNorm& norm, const Shape& shape) {
    using EvenWindow = LocalResponseNorm::EvenWindow;
    using Region = LocalResponseNorm::Region;
    const auto along = [&](int axis) {
      if (shape.rank() == 0) return Span{};  // A scalar is its own window.
      const Index before = norm.even_window == EvenWindow::LongerAfter ? (norm.size - 1) / 2 : norm.size / 2;
      const Index after = norm.even_window == EvenWindow::LongerBefore ? (norm.size - 1) / 2 : norm.size / 2;
      return Span{axis, lesser(before, shape[axis] - 1), lesser(after, shape[axis] - 1)};
    };
    const int channels = resolve_axis(norm.axis, shape.rank());
    const auto spatial_before = [&](int axis) { return axis - 1 == channels ? axis - 2 : axis - 1; };
    const int width = spatial_before(shape.rank());

    const bool square = norm.region == Region::InMap2D;
    const auto size = static_cast<double>(norm.size);
    const double area = square ? size * size : size;
    return {.outer = square ? along(spatial_before(width)) : Span{},
            .inner = along(norm.region == Region::CrossMap ? channels : width),
            .coefficient = static_cast<double>(norm.alpha) / (norm.averages ? area : 1),
            .beta = static_cast<double>(norm.beta),
            .bias = static_cast<double>(norm.bias)};
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Calls `visit` for each neighbour of `centre` in the span that lies inside the tensor.
template <class Visit>
void for_each_neighbour(const Shape& shape, const LrnWindow::Span& span, const Coordinates& centre,
                        const Visit& visit) {
  if (span.before == 0 && span.after == 0) return visit(centre);
  const Index first = larger(centre[span.axis] - span.before, 0);
  const Index last = lesser(centre[span.axis] + span.after, shape[span.axis] - 1);
  Coordinates at = centre;
  for (at[span.axis] = first; at[span.axis] <= last; ++at[span.axis]) visit(at);
}

inline void local_response_norm(const Input& in, const Output& out, const LrnWindow& window) {
  const Shape& shape = in.info.shape;
  for_each_element(shape, [&](const Coordinates& centre) {
    double squares = 0;
    for_each_neighbour(shape, window.outer, centre, [&](const Coordinates& slab) {
      for_each_neighbour(shape, window.inner, slab, [&](const Coordinates& at) {
        const auto x = static_cast<double>(load(in, at));
        squares += x * x;
      });
    });
    const double divisor = std::pow(window.bias + window.coefficient * squares, window.beta);
    store(out, centre, static_cast<float>(static_cast<double>(load(in, centre)) / divisor));
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
