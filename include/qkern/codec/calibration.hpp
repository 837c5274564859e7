// From a range of real values to a scale and a zero point.
#pragma once

#include <qkern/codec/fixed_point.hpp>
#include <qkern/core/quantization.hpp>

#include <cstdint>
#include <limits>

namespace qkern {

/// A rule for choosing parameters. The range is first widened to hold zero. An asymmetric scale is then
/// `(max - min) / (highest - lowest)`, and the zero point is what sends `min` to `lowest`, and `max` to `highest`.
struct Calibration {
  /// What each operation rounds to. The scale ends as an f32 in any case.
  enum class Precision : std::uint8_t { Float32, Float64 };

  /// How the zero point is solved for. The forms differ only near a tie.
  enum class ZeroPoint : std::uint8_t {
    FromMin,       ///< `round(lowest - min / scale)`
    StepsFromMin,  ///< `lowest + round(-min / scale)`
    SmallerSum,    ///< From the end, `min` or `max`, where `abs(code) + abs(real / scale)` is less.
    SmallerGap,    ///< From the end where `abs(code) - abs(real / scale)` is less.
  };

  /// What becomes of a range that is too small for a scale, such as that of a tensor of zeros.
  enum class SmallRange : std::uint8_t {
    UnitScale,   ///< A scale of 0 becomes 1, and an asymmetric zero point 0.
    UnitMax,     ///< A scale of 0 is chosen again for the range from 0 to 1.
    RaiseScale,  ///< The scale is at least 2^-23, and the zero point follows from that scale.
    Stretch,     ///< A scale with no f32 reciprocal becomes 0.1. Any other range stretches until its scale is 6.1e-5.
  };

  /// Where a symmetric scale puts the largest magnitude.
  enum class Peak : std::uint8_t {
    AtHighest,   ///< On the highest code: `absmax / 127`.
    AtHalfSpan,  ///< Half of all the steps away from zero: `absmax / 127.5`.
  };

  Precision precision = Precision::Float32;        ///< Of the scale and the zero point.
  Ties ties = Ties::ToEven;                        ///< Of the zero point.
  ZeroPoint zero_point = ZeroPoint::FromMin;       ///< Unless `is_symmetric`.
  SmallRange small_range = SmallRange::UnitScale;  ///< No choice gives a scale of 0.
  Peak peak = Peak::AtHighest;                     ///< If `is_symmetric`.
  bool is_symmetric = false;                       ///< The zero point is the middle code: 0, or 128 for `QAsymmU8`.
  bool is_narrow = false;                          ///< The type's lowest code is left unused.

  /// This rule with `is_symmetric` set.
  QKERN_ISA_TAG [[nodiscard]] constexpr Calibration symmetric() const noexcept {
    return {precision, ties, zero_point, small_range, peak, true, is_narrow};
  }
  /// This rule with `is_narrow` set.
  QKERN_ISA_TAG [[nodiscard]] constexpr Calibration narrow() const noexcept {
    return {precision, ties, zero_point, small_range, peak, is_symmetric, true};
  }
};

/// Each runtime's rule.
namespace calibration {
/// ONNX's DynamicQuantizeLinear, as ONNX Runtime runs it. The default.
inline constexpr Calibration onnx{};
/// TFLite and LiteRT.
inline constexpr Calibration tflite{Calibration::Precision::Float64, Ties::AwayFromZero,
                                    Calibration::ZeroPoint::SmallerSum};
/// Arm NN's quantizer.
inline constexpr Calibration armnn{Calibration::Precision::Float64, Ties::AwayFromZero,
                                   Calibration::ZeroPoint::StepsFromMin, Calibration::SmallRange::UnitMax};
/// PyTorch's dynamic quantization.
inline constexpr Calibration pytorch_dynamic{Calibration::Precision::Float64, Ties::ToEven,
                                             Calibration::ZeroPoint::SmallerGap, Calibration::SmallRange::Stretch};
/// PyTorch's MinMaxObserver.
inline constexpr Calibration pytorch_observer{Calibration::Precision::Float32, Ties::ToEven,
                                              Calibration::ZeroPoint::StepsFromMin, Calibration::SmallRange::RaiseScale,
                                              Calibration::Peak::AtHalfSpan};
}  // namespace calibration

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// A `Calibration` applied to a type, of whose codes it must use at least three.
///
/// It computes in f64. Rounding an f64 sum or quotient of f32 values to f32 gives exactly what f32 arithmetic would.
class Calibrator {
 public:
  constexpr Calibrator(CodeRange type, Calibration rule)
      : rule_(rule),
        codes_{type.lowest + (rule.is_narrow ? 1 : 0), type.highest},
        middle_(static_cast<std::int32_t>(type.lowest + (type.highest - type.lowest + 1) / 2)) {}

  /// The codes that the rule uses.
  [[nodiscard]] constexpr CodeRange codes() const { return codes_; }
  /// The zero point of a symmetric rule.
  [[nodiscard]] constexpr std::int32_t middle() const { return middle_; }

  /// For a finite range that holds zero.
  [[nodiscard]] constexpr Affine operator()(float range_min, float range_max) const {
    Fit fit = fitted(static_cast<double>(range_min), static_cast<double>(range_max));
    const bool vanishes = to_f32(fit.scale) == 0;
    switch (rule_.small_range) {
      case Calibration::SmallRange::UnitMax: fit = vanishes ? fitted(0, 1) : fit; break;
      case Calibration::SmallRange::RaiseScale: fit.scale = fit.scale < 0x1p-23 ? 0x1p-23 : fit.scale; break;
      case Calibration::SmallRange::Stretch: fit = stretched(fit); break;
      default:
        if (vanishes) return {1.0f, rule_.is_symmetric ? middle_ : clamped(0, codes_)};
    }
    return {static_cast<float>(fit.scale), rule_.is_symmetric ? middle_ : clamped(zero_point(fit), codes_)};
  }

 private:
  struct Fit {
    double min;
    double max;
    double scale;
  };

  static constexpr double largest_f32 = static_cast<double>(std::numeric_limits<float>::max());

  static constexpr double magnitude(double x) { return x < 0 ? -x : x; }

  /// What would overflow stays as it is, so that a range wider than the largest f32 still gets a finite scale.
  static constexpr double to_f32(double x) {
    return magnitude(x) > largest_f32 ? x : static_cast<double>(opaque(static_cast<float>(x)));
  }

  [[nodiscard]] constexpr double rounded(double x) const {
    return rule_.precision == Calibration::Precision::Float32 ? to_f32(x) : x;
  }

  [[nodiscard]] constexpr Fit fitted(double min, double max) const {
    const auto span = static_cast<double>(codes_.highest - codes_.lowest);
    if (!rule_.is_symmetric) return {min, max, rounded(rounded(max - min) / rounded(span))};
    const double steps =
        rule_.peak == Calibration::Peak::AtHalfSpan ? span / 2 : static_cast<double>(codes_.highest - middle_);
    return {min, max, rounded((-min > max ? -min : max) / rounded(steps))};
  }

  [[nodiscard]] constexpr Fit stretched(const Fit& fit) const {
    constexpr auto least = static_cast<double>(6.1e-5f);
    if (to_f32(fit.scale) <= 0x1p-128) return {fit.min, fit.max, 0.1};
    if (fit.scale >= least) return fit;
    const double factor = to_f32(least / to_f32(fit.scale));
    return {to_f32(fit.min * factor), to_f32(fit.max * factor), least};
  }

  [[nodiscard]] constexpr std::int64_t zero_point(const Fit& fit) const {
    const auto lowest = static_cast<double>(codes_.lowest);
    const auto highest = static_cast<double>(codes_.highest);
    const double below = rounded(-fit.min / fit.scale);
    const double above = rounded(fit.max / fit.scale);
    bool from_min = true;
    switch (rule_.zero_point) {
      case Calibration::ZeroPoint::FromMin: break;
      case Calibration::ZeroPoint::StepsFromMin: return codes_.lowest + round_to<std::int64_t>(below, rule_.ties);
      case Calibration::ZeroPoint::SmallerSum: from_min = magnitude(lowest) + below < magnitude(highest) + above; break;
      case Calibration::ZeroPoint::SmallerGap: from_min = magnitude(lowest) - below < magnitude(highest) - above; break;
    }
    return round_to<std::int64_t>(rounded(from_min ? lowest + below : highest - above), rule_.ties);
  }

  Calibration rule_;
  CodeRange codes_;
  std::int32_t middle_;
};

/// How far some values reach on either side of zero, as the bits of two magnitudes. Those order as integers, with NaN
/// above infinity, so no CPU's treatment of NaN, -0 or subnormals can change the result.
struct Reach {
  std::int32_t below = 0;
  std::int32_t above = 0;

  constexpr void include(Reach other) {
    if (other.below > below) below = other.below;
    if (other.above > above) above = other.above;
  }
  constexpr void include(float value) {
    include({static_cast<std::int32_t>(bits_of(value) ^ f32_sign), static_cast<std::int32_t>(bits_of(value))});
  }

  [[nodiscard]] constexpr float min() const { return -float_of(static_cast<std::uint32_t>(below)); }
  [[nodiscard]] constexpr float max() const { return float_of(static_cast<std::uint32_t>(above)); }
};

}  // namespace qkern::inline QKERN_ISA::detail
