#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/rounding.hpp>

#include <cstdint>
#include <span>

namespace qkern {

/// A rule for choosing parameters. The range is first widened to hold zero. An asymmetric scale is then
/// `(max - min) / (highest - lowest)`, and the zero point is what sends `min` to `lowest`, and `max` to `highest`.
struct Calibration {
  /// What each operation rounds to. The scale ends as an f32 in any case.
  enum class Precision : std::uint8_t { Float32, Float64 };

  /// How the zero point is solved for. The forms differ only near a tie.
  enum class ZeroPoint : std::uint8_t {
    FromMin,        ///< `round(lowest - min / scale)`
    StepsFromMin,   ///< `lowest + round(-min / scale)`
    SignedFromMin,  ///< `FromMin` for the signed type of the same width, moved up by 128 for `QAsymmU8`.
    SmallerGap,     ///< From the end, `min` or `max`, where `abs(code) - abs(real / scale)` is less.
  };

  /// What becomes of a range that is too small for a scale, such as that of a tensor of zeros.
  enum class SmallRange : std::uint8_t {
    UnitScale,   ///< A scale of 0 becomes 1, and an asymmetric zero point 0.
    UnitMax,     ///< A scale of 0 is chosen again for the range from 0 to 1.
    UnitIfTiny,  ///< A scale below 2^-126 becomes 1, and the zero point 0 even if symmetric.
    RaiseMax,    ///< `max` is at least 2^-126, except for a symmetric type of up to 8 bits. Then as `UnitScale`.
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
  bool is_reduced = false;                         ///< The range is fitted to half of the codes, such as 0 to 127.
  /// A signed type of 8 bits or more, if symmetric or reduced, is fitted to as many codes below zero as above it: -127
  /// to 127, or -64 to 64.
  bool is_balanced = false;

  /// This rule with `is_symmetric` set.
  QKERN_ISA_TAG [[nodiscard]] constexpr Calibration symmetric() const noexcept {
    Calibration rule = *this;
    rule.is_symmetric = true;
    return rule;
  }
  /// This rule with `is_narrow` set.
  QKERN_ISA_TAG [[nodiscard]] constexpr Calibration narrow() const noexcept {
    Calibration rule = *this;
    rule.is_narrow = true;
    return rule;
  }
  /// This rule with `is_reduced` set. Only the parameters change: quantizing still clamps to the whole type. A type of
  /// fewer than 8 codes has none to spare, and keeps them all.
  QKERN_ISA_TAG [[nodiscard]] constexpr Calibration reduce_range() const noexcept {
    Calibration rule = *this;
    rule.is_reduced = true;
    return rule;
  }
};

/// Each tool's rule. docs/calibration.md names the versions, and the forms that their output checks.
namespace calibration {
/// ONNX's DynamicQuantizeLinear, as ONNX Runtime runs it. The default.
inline constexpr Calibration onnx{};
/// ONNX Runtime's static quantizer, `compute_scale_zp`.
inline constexpr Calibration onnx_static{.precision = Calibration::Precision::Float64,
                                         .small_range = Calibration::SmallRange::UnitIfTiny,
                                         .peak = Calibration::Peak::AtHalfSpan,
                                         .is_balanced = true};
/// The converter of TFLite and LiteRT, `CalibrationWrapper.QuantizeModel`. It starts its search for an activation's
/// maximum at 2^-126. Its only symmetric 8-bit tensors are weights, whose ranges it takes as they are.
inline constexpr Calibration tflite{.ties = Ties::AwayFromZero,
                                    .zero_point = Calibration::ZeroPoint::SignedFromMin,
                                    .small_range = Calibration::SmallRange::RaiseMax};
/// Arm NN's quantizer, `INetworkQuantizer`.
inline constexpr Calibration armnn{.precision = Calibration::Precision::Float64,
                                   .ties = Ties::AwayFromZero,
                                   .zero_point = Calibration::ZeroPoint::StepsFromMin,
                                   .small_range = Calibration::SmallRange::UnitMax};
/// PyTorch's dynamic quantization, `quantize_per_tensor_dynamic`.
inline constexpr Calibration pytorch_dynamic{.precision = Calibration::Precision::Float64,
                                             .zero_point = Calibration::ZeroPoint::SmallerGap,
                                             .small_range = Calibration::SmallRange::Stretch};
/// PyTorch's `MinMaxObserver`.
inline constexpr Calibration pytorch_observer{.zero_point = Calibration::ZeroPoint::StepsFromMin,
                                              .small_range = Calibration::SmallRange::RaiseScale,
                                              .peak = Calibration::Peak::AtHalfSpan};
}  // namespace calibration

/// Asks for parameters per index or per block along an axis, and lends the arrays that receive them.
/// Per block, the arrays have the tensor's shape with `ceil(extent / block_size)` along the axis, in row-major order.
struct AlongAxis {
  int axis = 0;                           ///< The axis that the parameters follow.
  Index block_size = 0;                   ///< 0 means one set per index, shared by all the other axes.
  std::span<float> scales{};              ///< Receives the scales.
  std::span<std::int32_t> zero_points{};  ///< Receives the zero points. A symmetric calibration needs none.
};

}  // namespace qkern
