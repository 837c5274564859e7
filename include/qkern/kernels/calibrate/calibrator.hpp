// From a range of real values to a scale and a zero point.
#pragma once

#include <qkern/core/code_range.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/engine/reach.hpp>
#include <qkern/kernels/calibrate/descriptor.hpp>

#include <cstdint>
#include <limits>

namespace qkern::inline QKERN_ISA::detail {

/// What a `Calibration` comes to for a range that is neither tiny nor huge, where f32 arithmetic gives its results:
///
///   scale = (is_symmetric ? max(-min, max) : max - min) / steps, which must be above `least_scale`
///   zero_point = is_symmetric ? offset : clamp(offset + round(base - min / scale), lowest, highest)
struct OrdinaryRule {
  bool applies;
  bool is_symmetric;
  Ties ties;
  float steps;
  float least_scale;
  float base;
  std::int32_t offset;
  std::int32_t lowest;
  std::int32_t highest;
};

/// A `Calibration` applied to a type, of whose codes it must use at least three.
///
/// It computes in f64. Rounding an f64 sum or quotient of f32 values to f32 gives exactly what f32 arithmetic would.
class Calibrator {
 public:
  constexpr Calibrator(CodeRange type, Calibration rule)
      : rule_(rule),
        ends_(ends_of(type, rule)),
        middle_(static_cast<std::int32_t>(ends_.lowest + (ends_.highest - ends_.lowest + 1) / 2)),
        raises_max_(rule.small_range == Calibration::SmallRange::RaiseMax &&
                    !(rule.is_symmetric && type.highest - type.lowest <= 255)) {
    // After `middle_`, which narrowing must not move.
    if (rule.is_narrow && ends_.lowest == type.lowest) ++ends_.lowest;
    steps_ = rounded(steps());
  }

  /// The zero point of a symmetric rule. It also serves a range to which `UnitIfTiny` gives 0, since all of that range
  /// quantizes to the zero point.
  [[nodiscard]] constexpr std::int32_t middle() const { return middle_; }

  [[nodiscard]] constexpr OrdinaryRule ordinary_rule() const {
    using enum Calibration::SmallRange;
    const bool suits_f32 =
        rule_.precision == Calibration::Precision::Float32 && rule_.zero_point != Calibration::ZeroPoint::SmallerGap;
    const std::int32_t offset = rule_.is_symmetric ? middle_ : origin();
    return {.applies = (rule_.is_symmetric || suits_f32) && -65536 < ends_.lowest && ends_.highest < 65536,
            .is_symmetric = rule_.is_symmetric,
            .ties = rule_.ties,
            .steps = static_cast<float>(steps_),
            .least_scale = rule_.small_range == Stretch      ? least_stretched
                           : rule_.small_range == RaiseScale ? least_raised
                                                             : 0x1p-100f,
            .base = static_cast<float>(ends_.lowest - offset),
            .offset = offset,
            .lowest = static_cast<std::int32_t>(ends_.lowest),
            .highest = static_cast<std::int32_t>(ends_.highest)};
  }

  /// For a finite range that holds zero.
  [[nodiscard]] constexpr Affine operator()(float range_min, float range_max) const {
    const auto max = static_cast<double>(range_max);
    Fit fit = fitted(static_cast<double>(range_min), raises_max_ && max < least_normal_f32 ? least_normal_f32 : max);
    switch (rule_.small_range) {
      case Calibration::SmallRange::UnitMax: fit = to_f32(fit.scale) == 0 ? fitted(0, 1) : fit; break;
      case Calibration::SmallRange::UnitIfTiny:
        if (fit.scale < least_normal_f32) return {1.0f, clamped(0, ends_)};
        break;
      case Calibration::SmallRange::RaiseScale:
        fit.scale = fit.scale < static_cast<double>(least_raised) ? static_cast<double>(least_raised) : fit.scale;
        break;
      case Calibration::SmallRange::Stretch: fit = stretched(fit); break;
      default:
        if (to_f32(fit.scale) == 0) return {1.0f, rule_.is_symmetric ? middle_ : clamped(0, ends_)};
    }
    return {static_cast<float>(fit.scale), rule_.is_symmetric ? middle_ : clamped(zero_point(fit), ends_)};
  }

 private:
  struct Fit {
    double min;
    double max;
    double scale;
  };

  static constexpr double largest_f32 = static_cast<double>(std::numeric_limits<float>::max());
  static constexpr double least_normal_f32 = 0x1p-126;
  static constexpr float least_raised = 0x1p-23f;
  static constexpr float least_stretched = 6.1e-5f;

  /// The codes to which a range is fitted, before a narrow rule drops the type's lowest.
  static constexpr CodeRange ends_of(CodeRange type, Calibration rule) {
    const bool balances = rule.is_balanced && type.lowest <= -128 && type.highest == -(type.lowest + 1);
    if (!rule.is_reduced || type.highest - type.lowest < 7) {
      return {balances && rule.is_symmetric ? -type.highest : type.lowest, type.highest};
    }
    const std::int64_t origin = clamped(0, type);  // A user's codec may have no code 0.
    const std::int64_t lowest = origin + ((type.lowest - origin) >> 1);
    return {lowest, balances ? -lowest : origin + ((type.highest - origin) >> 1)};
  }

  static constexpr double magnitude(double x) { return x < 0 ? -x : x; }

  /// What would overflow stays as it is, so that a range wider than the largest f32 still gets a finite scale.
  static constexpr double to_f32(double x) {
    return magnitude(x) > largest_f32 ? x : static_cast<double>(opaque(static_cast<float>(x)));
  }

  [[nodiscard]] constexpr double rounded(double x) const {
    return rule_.precision == Calibration::Precision::Float32 ? to_f32(x) : x;
  }

  /// How many steps cover the range, or its largest magnitude if symmetric.
  [[nodiscard]] constexpr double steps() const {
    const auto span = static_cast<double>(ends_.highest - ends_.lowest);
    if (!rule_.is_symmetric) return span;
    return rule_.peak == Calibration::Peak::AtHalfSpan ? span / 2 : static_cast<double>(ends_.highest - middle_);
  }

  [[nodiscard]] constexpr Fit fitted(double min, double max) const {
    if (!rule_.is_symmetric) return {min, max, rounded(rounded(max - min) / steps_)};
    return {min, max, (-min > max ? -min : max) / steps_};  // No zero point depends on it, so it is rounded at the end.
  }

  [[nodiscard]] constexpr Fit stretched(const Fit& fit) const {
    constexpr auto least = static_cast<double>(least_stretched);
    if (to_f32(fit.scale) <= 0x1p-128) return {fit.min, fit.max, 0.1};
    if (fit.scale >= least) return fit;
    const double factor = to_f32(least / to_f32(fit.scale));
    return {to_f32(fit.min * factor), to_f32(fit.max * factor), least};
  }

  /// `round_to` for a value near the codes. It does not branch on the direction, which no CPU can predict: a wrong
  /// guess waits for both divisions, and that doubles the cost of a block.
  [[nodiscard]] constexpr std::int64_t nearest(double code) const {
    const double x = rounded(code);
    constexpr double rounder = 0x1.8p52;  // A sum with this holds the nearest integer in its lowest bits.
    if (rule_.ties == Ties::ToEven)
      return QKERN_BIT_CAST(std::int64_t, x + rounder) - QKERN_BIT_CAST(std::int64_t, rounder);
    const auto whole = static_cast<std::int64_t>(x);
    return whole + static_cast<std::int64_t>(2 * (x - static_cast<double>(whole)));
  }

  /// The code from which the zero point is counted when it is rounded.
  [[nodiscard]] constexpr std::int32_t origin() const {
    if (rule_.zero_point == Calibration::ZeroPoint::StepsFromMin) return static_cast<std::int32_t>(ends_.lowest);
    return rule_.zero_point == Calibration::ZeroPoint::SignedFromMin ? middle_ : 0;
  }

  [[nodiscard]] constexpr std::int64_t zero_point(const Fit& fit) const {
    const auto lowest = static_cast<double>(ends_.lowest);
    const double below = rounded(-fit.min / fit.scale);
    if (rule_.zero_point != Calibration::ZeroPoint::SmallerGap) return origin() + nearest(lowest - origin() + below);
    const auto highest = static_cast<double>(ends_.highest);
    const double above = rounded(fit.max / fit.scale);
    return nearest(magnitude(lowest) - below < magnitude(highest) - above ? lowest + below : highest - above);
  }

  Calibration rule_;
  CodeRange ends_;
  std::int32_t middle_;
  bool raises_max_;
  double steps_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
