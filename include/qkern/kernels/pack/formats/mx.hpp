// The OCP's microscaling formats, as torchao's `to_mx` makes them.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pack/float_codes.hpp>

#include <cstdint>
#include <numbers>

namespace qkern {

/// Which power of two a block of an MX format takes as its scale.
enum class MxScaleMode : std::uint8_t {
  Floor,  ///< The OCP's rule. The peak lands in the elements' top binade, where it may saturate.
  Rceil,  ///< NVIDIA's rule: the peak over the largest element, rounded up.
};

/// Small floats, with an e8m0 scale for each 32 of a row. Name it as `MxFp8E4M3`, `MxFp8E5M2` or `MxFp4`.
template <DataType Element>
struct Mx {
  MxScaleMode scale_mode = MxScaleMode::Floor;  ///< Only `pack` uses it.
};

/// MXFP8 with 3 bits of mantissa.
using MxFp8E4M3 = Mx<DataType::Float8E4M3FN>;
/// MXFP8 with 2 bits of mantissa.
using MxFp8E5M2 = Mx<DataType::Float8E5M2>;
/// MXFP4.
using MxFp4 = Mx<DataType::Float4E2M1>;

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

/// The slope of log2 at 1.
inline constexpr float log2_slope = std::numbers::log2e_v<float>;

template <DataType Element>
struct Rule<Mx<Element>> {
  using Codes = FloatCodes<Element>;
  using Power = detail_formats::ExponentOnly;

  /// The exponent of the largest element.
  static constexpr int top_exponent = static_cast<int>(bits_of(Codes::largest) >> 23) - 127;

  static bool check(Checks& check, const Mx<Element>& format) {
    return format.scale_mode <= MxScaleMode::Rceil || check.refuse({"scale_mode must be Floor or Rceil"});
  }

  static Scheme scheme(const Mx<Element>& format) {
    return {.code_type = Element,
            .scale_type = DataType::Float8E8M0,
            .block_length = 32,
            .rounds_scale_up = format.scale_mode == MxScaleMode::Rceil};
  }

  static BlockScaling choose(const BlockSummary& block, const Scheme& scheme) {
    const float peak = block.reach.peak();
    const Index code = scheme.rounds_scale_up ? rounded_up_code(peak / Codes::largest)
                                              : larger(rounded_down_code(peak) - top_exponent, 0);
    const float scale = Power::decode(static_cast<std::uint8_t>(code));
    // The least scale is subnormal, and each of torchao's modes has its own stand-in for it.
    const float least_reciprocal = scheme.rounds_scale_up ? 1.0f : 0x1p126f;
    return {.scale = scale, .reciprocal = code == 0 ? least_reciprocal : 1.0f / scale};
  }

 private:
  static std::uint8_t rounded_down_code(float value) {
    return Power::encode(value, {}, {.exponent = ExponentRounding::Down});
  }

  /// `ceil(log2(value))`, where the logarithm is rounded to f32 first. So a value that is within a few last places of a
  /// power of two does not round up, and that near it the logarithm is linear.
  static Index rounded_up_code(float value) {
    const std::uint8_t code = rounded_down_code(value);
    const auto exponent = static_cast<float>(code - 127);
    const float excess = value / Power::decode(code) - 1;
    return exponent + rounded_product(excess, log2_slope) > exponent ? code + 1 : code;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
