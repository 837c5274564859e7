// Where each output pixel lies along one axis of a resize, and which pixels it copies or blends.
// Libraries differ in the last bit of these positions, and that can pick another pixel, so each formula is theirs.
#pragma once

#include <qkern/core/rounding.hpp>
#include <qkern/kernels/resize/descriptor.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// For a value well within the range of an `Index`.
constexpr Index floor_of(double value) {
  const auto whole = static_cast<Index>(value);
  return static_cast<double>(whole) > value ? whole - 1 : whole;
}
constexpr Index ceiling_of(double value) { return -floor_of(-value); }
constexpr double as_real(Index value) { return static_cast<double>(value); }
constexpr double rounded_to_f32(double value) { return static_cast<double>(static_cast<float>(value)); }

/// The two weights of a `BlendTap` add up to about this.
inline constexpr float whole_blend_weight = 2048;

/// Two neighbouring pixels and their weights, as OpenCV's linear resize has them. Either may lie beyond an edge.
struct BlendTap {
  Index first;
  std::int32_t first_weight;
  std::int32_t second_weight;
};

class ResizeAxis {
 public:
  /// `scale` is 0 unless one was given. `start` and `end` are the edges of the ROI.
  constexpr ResizeAxis(Index in, Index out, const Resampling& rules, double scale = 0, float start = 0, float end = 1)
      : in_(in), out_(out), rules_(rules), ratio_{scale > 0 ? 1 : as_real(in), scale > 0 ? scale : as_real(out)} {
    const double length = scale > 0 ? rounded_product(scale, as_real(in)) : as_real(out);  // Before any rounding.
    const CoordinateMode mode = rules.coordinates;
    const bool crops = mode == CoordinateMode::CropAndResize;
    is_identity_ = in == out && length == as_real(out) && (!crops || (start == 0 && end == 1));
    pace_ = ratio_;
    step_ = shrinkage();
    if (mode == CoordinateMode::HalfPixelSymmetric)
      origin_ = rounded_product(as_real(in) / 2, 1 - as_real(out) / length);
    if (mode == CoordinateMode::HalfPixel || mode == CoordinateMode::HalfPixelSymmetric) return;
    if (mode == CoordinateMode::PytorchHalfPixel && out > 1) return;
    lead_ = 0;
    origin_ = 0.5;
    if (mode == CoordinateMode::Asymmetric) return;
    const double first = crops ? rounded_product(static_cast<double>(start), as_real(in - 1)) : 0;
    const double last = crops ? rounded_product(static_cast<double>(end), as_real(in - 1)) : as_real(in - 1);
    pace_ = out > 1 ? Ratio{last - first, as_real(out - 1)} : Ratio{0, 1};
    step_ = divided(pace_);
    origin_ += crops && out == 1 ? (first + last) / 2 : first;
  }

  [[nodiscard]] constexpr Index in() const { return in_; }
  [[nodiscard]] constexpr Index out() const { return out_; }
  [[nodiscard]] constexpr const Resampling& rules() const { return rules_; }
  /// Whether each pixel lies exactly on the one of its own number.
  [[nodiscard]] constexpr bool is_identity() const { return is_identity_; }
  /// Input pixels for each output pixel.
  [[nodiscard]] constexpr double shrinkage() const { return divided(ratio_); }

  /// Where pixel i has its centre, if input pixel x covers x to x + 1.
  [[nodiscard]] constexpr double centre(Index i) const {
    const double at = origin_ + rounded_product(as_real(i) + lead_, step_);
    return rules_.arithmetic == ResizeArithmetic::OpenCv ? rounded_to_f32(at - 0.5) + 0.5 : at;
  }

  [[nodiscard]] constexpr BlendTap blend_tap(Index i, Interpolation interpolation) const {
    const double position = centre(i) - 0.5;
    const bool covers = interpolation == Interpolation::Area;
    const Index first = covers ? left_edge_pixel(i) : floor_of(position);
    const auto share = static_cast<float>(covers ? share_beyond(i, first) : position - as_real(first));
    // A sum of 2^23 or more has no fraction bits, so the add itself rounds, with ties to even.
    const auto weight = [](float part) {
      return static_cast<std::int32_t>(opaque(rounded_product(part, whole_blend_weight) + 0x1p23f) - 0x1p23f);
    };
    return {first, weight(1 - share), weight(share)};
  }

  /// The input pixel under the left edge of pixel i.
  [[nodiscard]] constexpr Index left_edge_pixel(Index i) const {
    return lesser(floor_of(rounded_product(as_real(i), shrinkage())), in_ - 1);
  }

  /// How much of pixel i lies beyond that one.
  [[nodiscard]] constexpr double share_beyond(Index i, Index first) const {
    const double share = rounded_to_f32(as_real(i + 1) - rounded_product(as_real(first + 1), ratio_.out / ratio_.in));
    return share <= 0 ? 0 : share - as_real(floor_of(share));
  }

 private:
  friend class NearestPicker;

  /// Some input pixels, for some output pixels.
  struct Ratio {
    double in;
    double out;
  };

  [[nodiscard]] constexpr double divided(const Ratio& ratio) const {
    const bool inverts = rules_.arithmetic == ResizeArithmetic::OpenCv && ratio.in > 0;
    return inverts ? 1 / (ratio.out / ratio.in) : ratio.in / ratio.out;
  }

  Index in_;
  Index out_;
  Resampling rules_;
  Ratio ratio_;
  // The centre of pixel i is `origin_ + (i + lead_) * step_`.
  Ratio pace_{};  // The step, before it is divided.
  double step_ = 0;
  double origin_ = 0;
  double lead_ = 0.5;
  bool is_identity_ = false;
};

/// The pixel that each one copies. It is quickest when asked in ascending order.
class NearestPicker {
 public:
  explicit constexpr NearestPicker(const ResizeAxis& axis) : axis_(axis) {}

  constexpr Index operator()(Index i) { return axis_.is_identity() ? i : clamped(unclamped(i), 0, axis_.in() - 1); }

 private:
  constexpr Index unclamped(Index i) {
    const ResizeAxis::Ratio& ratio = axis_.ratio_;
    const ResizeAxis::Ratio& pace = axis_.pace_;
    const auto in_f32 = [i](double lead, double step) {
      return rounded_to_f32(rounded_to_f32(as_real(i) + lead) * rounded_to_f32(step));
    };
    // The division comes last, so that a position which is a tie in exact numbers is one here too.
    const auto position = [&] { return axis_.origin_ - 0.5 + (as_real(i) + axis_.lead_) * pace.in / pace.out; };
    switch (axis_.rules().nearest) {
      case NearestRule::Pillow: return floor_of(summed_centre(i, ratio.in / ratio.out));
      case NearestRule::OpenCv: return floor_of(rounded_product(as_real(i), 1 / (ratio.out / ratio.in)));
      case NearestRule::Torch: return floor_of(in_f32(0, ratio.in / ratio.out));
      case NearestRule::TorchExact: return floor_of(in_f32(0.5, ratio.in / ratio.out));
      case NearestRule::Tflite:
        return floor_of(in_f32(axis_.lead_, pace.in / pace.out) +
                        (axis_.rules().coordinates == CoordinateMode::AlignCorners ? 0.5 : 0));
      case NearestRule::Floor: return floor_of(position());
      case NearestRule::Ceil: return ceiling_of(position());
      case NearestRule::HalfDown: return ceiling_of(position() - 0.5);
      case NearestRule::HalfUp: break;
    }
    return floor_of(position() + 0.5);
  }

  /// Half a step, with `i` steps added one by one. Between two powers of two, every sum but the first rounds in the
  /// same way, so most can be taken at once.
  constexpr double summed_centre(Index i, double step) {
    if (i < summed_ || summed_ < 0) {
      summed_ = 0;
      sum_ = step / 2;
    }
    while (summed_ < i) {
      const double power = power_above(sum_);
      sum_ += step;
      if (++summed_ == i || sum_ + step >= power) continue;
      const double gain = (sum_ + step) - sum_;
      const Index more = clamped(floor_of((power - sum_) / gain) - 2, 0, i - summed_);
      sum_ += rounded_product(as_real(more), gain);
      summed_ += more;
    }
    return sum_;
  }

  static constexpr double power_above(double value) {
    return QKERN_BIT_CAST(double, ((QKERN_BIT_CAST(std::uint64_t, value) >> 52) + 1) << 52);
  }

  ResizeAxis axis_;
  Index summed_ = -1;
  double sum_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
