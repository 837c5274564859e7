// The weights of a resize along one axis. They are found in f64 with no fused multiply-add and no libm, so they are
// the same everywhere.
#pragma once

#include <qkern/kernels/resize/axis.hpp>

#include <array>
#include <cstdint>
#include <numbers>

namespace qkern::inline QKERN_ISA::detail {

/// `sin(pi * x) / (pi * x)`, for x from 0 up.
constexpr double sinc(double x) {
  using std::numbers::pi;
  constexpr auto terms = [] {  // Of sin(t) / t, as a series in t * t. The next is under 2^-59 up to pi / 2.
    std::array<double, 11> series{1};
    for (std::size_t k = 1; k < series.size(); ++k)
      series[k] = -series[k - 1] / static_cast<double>(2 * k * (2 * k + 1));
    return series;
  }();
  if (x == 0) return 1;
  const Index turns = floor_of(x + 0.5);
  const double rest = x - as_real(turns);
  const double angle = pi * rest;
  double sum = terms.back();
  QKERN_UNROLL
  for (std::size_t k = terms.size() - 1; k-- > 0;) sum = rounded_product(sum, angle * angle) + terms[k];
  return (turns % 2 == 0 ? sum : -sum) * rest / x;
}

#include <qkern/kernels/resize/curves.inl>

/// A triangle or a cubic, as a loop takes it.
struct PlainCurve {
  bool is_cubic;
  double cubic_a;
  double squeeze;
};

/// The input pixels that one output pixel weights.
struct Taps {
  Index first;
  Index count;
  Index before;  // How many more the filter reaches beyond the image's first pixel, and that pixel stands in for.
  Index after;   // The same beyond the last.
  double centre;
};

class Filter {
 public:
  /// OpenCV's area resize has only two taps if either axis grows, and `has_two_taps` asks for that.
  constexpr Filter(const ResizeAxis& axis, Interpolation interpolation, bool has_two_taps)
      : axis_(axis), curve_(curve_for(axis, interpolation, has_two_taps)) {
    const bool widens = (axis.rules().antialias && axis.shrinkage() > 1) || curve_ == Curve::Coverage;
    const double stretch = widens ? axis.shrinkage() : 1;
    const double radius = curve_ == Curve::Lanczos    ? axis.rules().lanczos_lobes
                          : curve_ == Curve::Cubic    ? 2
                          : curve_ == Curve::Triangle ? 1
                                                      : 0.5;
    reach_ = rounded_product(radius, stretch);
    squeeze_ = 1 / stretch;
  }

  [[nodiscard]] constexpr const ResizeAxis& axis() const { return axis_; }
  [[nodiscard]] constexpr Index most_taps() const { return lesser(floor_of(2 * reach_) + 2, axis_.in()); }

  /// Neither the first nor the last of them moves back as `i` grows.
  [[nodiscard]] constexpr Taps taps(Index i) const {
    if (curve_ == Curve::Identity) return {i, 1, 0, 0, 0};
    if (curve_ == Curve::TwoShares) {
      const Index first = axis_.left_edge_pixel(i);
      return within(first, first + 2, axis_.share_beyond(i, first));
    }
    if (curve_ == Curve::Coverage) {
      const double centre = rounded_product(as_real(i) + 0.5, axis_.shrinkage());
      return within(floor_of(centre - reach_), ceiling_of(centre + reach_), centre);
    }
    double centre = axis_.centre(i);
    // Only a given scale can put a centre so far out that the image's pixels would have no weight left.
    if (const double last = as_real(axis_.in()) + 0.499; axis_.rules().excludes_outside && centre > last) centre = last;
    return within(floor_of(centre - reach_ + 0.5), floor_of(centre + reach_ + 0.5), centre);
  }

  /// Whether each `raw_weight` is just the height of the `plain_curve`.
  [[nodiscard]] constexpr bool is_plain(const Taps& taps) const {
    return has_plain_curve() && taps.count > 1 && taps.before + taps.after == 0;
  }
  [[nodiscard]] constexpr bool has_plain_curve() const { return curve_ == Curve::Triangle || curve_ == Curve::Cubic; }
  [[nodiscard]] constexpr PlainCurve plain_curve() const { return {curve_ == Curve::Cubic, cubic_a(), squeeze_}; }

  /// The weight of tap `k`, before it is divided by the `total`.
  [[nodiscard]] constexpr double raw_weight(const Taps& taps, Index k) const {
    if (taps.count == 1) return 1;
    const Index x = taps.first + k;
    double weight = curve_at(taps, x);
    for (Index more = 1; k == 0 && more <= taps.before; ++more) weight += curve_at(taps, x - more);
    for (Index more = 1; k + 1 == taps.count && more <= taps.after; ++more) weight += curve_at(taps, x + more);
    return weight;
  }

  [[nodiscard]] constexpr double total(const Taps& taps) const {
    double sum = 0;
    for (Index k = 0; k < taps.count; ++k) sum += raw_weight(taps, k);
    return sum;
  }

  /// Writes each `raw_weight`, and returns their `total`.
  QKERN_NOINLINE double raw_weights(const Taps& taps, double* to) const {
    const Filter copy = *this;  // Which the stores cannot alias.
    const Taps same = taps;
    double sum = 0;
    const auto fill = [&](const auto& weight) {
      for (Index k = 0; k < same.count; ++k) sum += to[k] = weight(k);
    };
    if (is_plain(taps) && curve_ == Curve::Triangle) {
      fill([&](Index k) { return triangle_curve(copy.offset(same, same.first + k)); });
    } else if (is_plain(taps)) {
      fill([&](Index k) { return cubic_curve(copy.offset(same, same.first + k), copy.cubic_a()); });
    } else {
      fill([&](Index k) { return raw_weight(taps, k); });
    }
    return sum;
  }

  /// torchvision's number of fractional bits: the most, up to 22, at which the axis's largest weight fits 16 bits.
  [[nodiscard]] QKERN_NOINLINE int bits_for_short_weights() const {
    double largest = 0;
    const bool has_bound = has_plain_curve() && squeeze_ < 0.9;
    // Pixels away from the edges allow some number b of bits. A weight of 2^15 / 2^(b + 1) allows no more, so once the
    // largest is that large, they can be skipped.
    const double settled = has_bound ? 0x1p14 / (1 << bits_for(inner_weight_bound())) : 0;
    std::array<double, 128> weights;
    for (Index i = 0; i < (curve_ == Curve::Identity ? 1 : axis_.out()); ++i) {
      const Taps each = taps(i);
      const bool is_inner = each.first > 0 && each.first + each.count < axis_.in();
      if (has_bound && is_inner && largest >= settled) continue;
      const bool fits = each.count <= std::ssize(weights);
      const double sum = fits ? raw_weights(each, weights.data()) : total(each);
      // No curve rises again as high as it is at the pixels beside its centre, or at an edge that repeats.
      const Index nearest = clamped(floor_of(each.centre) - each.first, 0, each.count - 1);
      for (const Index k : {Index{0}, nearest, each.count - 1}) {
        const double weight = (fits ? weights[to_size(k)] : raw_weight(each, k)) / sum;
        // An edge that repeats can gather a whole negative lobe. Cut into bytes, a weight goes down only to -32,640.
        const double size = weight < 0 ? -1.01 * weight : weight;
        largest = size > largest ? size : largest;
      }
    }
    return bits_for(largest);
  }

  /// A weight with `bits` fractional bits. Ties go away from zero.
  static constexpr std::int32_t fixed_weight(double weight, int bits) {
    return static_cast<std::int32_t>(weight * (1 << bits) + (weight < 0 ? -0.5 : 0.5));
  }

 private:
  enum class Curve : std::uint8_t { Identity, Triangle, Cubic, Lanczos, Box, Coverage, TwoShares };

  static constexpr Curve curve_for(const ResizeAxis& axis, Interpolation interpolation, bool has_two_taps) {
    if (axis.is_identity()) return Curve::Identity;
    if (interpolation == Interpolation::Bicubic) return Curve::Cubic;
    if (interpolation == Interpolation::Lanczos) return Curve::Lanczos;
    if (interpolation != Interpolation::Area) return Curve::Triangle;
    return axis.rules().antialias ? Curve::Box : has_two_taps ? Curve::TwoShares : Curve::Coverage;
  }

  /// The taps from `low` up to `high`, cut to the image. At least one is left.
  [[nodiscard]] constexpr Taps within(Index low, Index high, double centre) const {
    const Index first = clamped(low, 0, axis_.in() - 1);
    const Index end = clamped(high, first + 1, axis_.in());
    const bool repeats = !axis_.rules().excludes_outside && curve_ != Curve::Coverage;
    return {first, end - first, repeats ? first - low : 0, repeats ? high - end : 0, centre};
  }

  [[nodiscard]] constexpr double offset(const Taps& taps, Index x) const {
    return curve_offset(as_real(x), taps.centre, squeeze_);
  }
  [[nodiscard]] constexpr double cubic_a() const { return static_cast<double>(axis_.rules().cubic_a); }

  /// No weight of a plain curve is above this, if no edge of the image cuts the curve. The curve's height and its area
  /// are 1, and its slope varies by under 8 in all. So by the error of the trapezoid rule, samples that lie h apart
  /// add up to at least 1 / h - h.
  [[nodiscard]] constexpr double inner_weight_bound() const { return 1 / (1 / squeeze_ - squeeze_); }

  static constexpr int bits_for(double largest_weight) {
    int bits = 1;
    while (bits < 22 && fixed_weight(largest_weight, bits + 1) < 1 << 15) ++bits;
    return bits;
  }

  /// The filter's curve at pixel x, which may lie beyond an edge.
  [[nodiscard]] QKERN_NOINLINE constexpr double curve_at(const Taps& taps, Index x) const {
    const double at = offset(taps, x);
    const double away = at < 0 ? -at : at;
    const double lobes = axis_.rules().lanczos_lobes;
    switch (curve_) {
      case Curve::Triangle: return triangle_curve(at);
      case Curve::Cubic: return cubic_curve(at, cubic_a());
      case Curve::Lanczos: return away < lobes ? rounded_product(sinc(away), sinc(away / lobes)) : 0;
      case Curve::Box: return away < 0.5 || at == 0.5 ? 1 : 0;
      case Curve::TwoShares: return x == taps.first ? 1 - taps.centre : taps.centre;  // The centre holds the share.
      case Curve::Identity:
      case Curve::Coverage: break;
    }
    const double low = taps.centre - reach_ - as_real(x);
    const double high = taps.centre + reach_ - as_real(x);
    return (high < 1 ? high : 1) - (low > 0 ? low : 0);
  }

  ResizeAxis axis_;
  Curve curve_;
  double reach_ = 0;    // From the centre to where the filter ends, in input pixels.
  double squeeze_ = 0;  // From input pixels to the units of the curve.
};

}  // namespace qkern::inline QKERN_ISA::detail
