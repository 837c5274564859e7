// Measures a real value in steps of a scale, and back.
#pragma once

#include <qkern/core/float_mode.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/core/rounding.hpp>
#include <qkern/formats/float/codec.hpp>

namespace qkern::inline QKERN_ISA::detail {

QKERN_NOINLINE constexpr float rounded_to_half(DataType scale_type, float value) {
  using detail_formats::BFloat16;
  using detail_formats::Float16;
  return scale_type == DataType::Float16 ? Float16::decode(Float16::encode(value))
                                         : BFloat16::decode(BFloat16::encode(value));
}

/// The nearest value of a scale's type.
constexpr float rounded_to(DataType scale_type, float value) {
  return scale_type == DataType::Float32 ? value : rounded_to_half(scale_type, value);
}

/// `value` as a number of steps, by the rule's `Scaling`. f32 has over twice the digits of a 16-bit float, so rounding
/// its quotient again gives exactly what a 16-bit division would.
constexpr float to_steps(float value, Affine affine, Rounding rule) {
  const DataType type = affine.scale_type;
  const float scale = rounded_to(type, affine.scale);
  if (scale == 0) return 0;
  if (rule.scaling == Scaling::Reciprocal) {
    if (const float reciprocal = rounded_to(type, 1.0f / scale); is_finite(reciprocal)) {
      const float product = rounded_product(value, reciprocal);
      return rule.input_type == type ? rounded_to(type, product) : product;
    }
  }
  return rounded_to(type, rounded_to(type, value) / scale);
}

/// The real value of some steps.
constexpr float from_steps(float steps, Affine affine) {
  return rounded_product(steps, rounded_to(affine.scale_type, affine.scale));
}

// The codecs call these. They do not depend on a codec, so that all share one copy of the arithmetic.

QKERN_NOINLINE constexpr float to_steps_in_any_mode(float value, Affine affine, Rounding rule) {
  return in_default_float_mode([=] { return to_steps(value, affine, rule); });
}

template <class Number>
QKERN_NOINLINE constexpr float from_steps_in_any_mode(Number steps, Affine affine) {
  return in_default_float_mode([=] { return from_steps(static_cast<float>(steps), affine); });
}

/// The nearest whole number of steps.
template <class Integer>
QKERN_NOINLINE constexpr Integer whole_steps_in_any_mode(float value, Affine affine, Rounding rule) {
  return in_default_float_mode([=] { return round_to<Integer>(to_steps(value, affine, rule), rule.ties); });
}

}  // namespace qkern::inline QKERN_ISA::detail
