// QLoRA's 4-bit NormalFloat, as bitsandbytes' `quantize_4bit` makes it on a CPU.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pack/scheme.hpp>

#include <cstdint>

namespace qkern {

/// 16 fixed levels from -1 to 1, with an f32 scale for each block. Blocks run on from one row into the next.
struct Nf4 {
  Index block_size = 64;  ///< A power of two from 32 to 4096. The tensor's last block may be short.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

/// Quantiles of the normal distribution. A value takes the nearest, and a tie takes the lower.
struct NormalCodes {
  static constexpr int count = 16;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the loops read it, and std::array is compiled for the baseline CPU.
  static constexpr float levels[count] = {
      -1.0f,      -0.6961928f, -0.52507305f, -0.39491749f, -0.28444138f, -0.18477343f, -0.091050036f, 0.0f,
      0.0795803f, 0.1609302f,  0.2461123f,   0.33791524f,  0.44070983f,  0.562617f,    0.72295684f,   1.0f};

  /// Values above this take `code` or a higher one.
  static constexpr float threshold_of(int code) { return (levels[code - 1] + levels[code]) / 2; }

  static std::uint8_t encode(float weight, const BlockScaling& scaling, const Scheme& /*scheme*/) {
    const float steps = scaling.steps(weight);
    std::uint8_t code = 0;
    while (code + 1 < count && steps > threshold_of(code + 1)) ++code;
    return code;
  }

  static float decode(std::uint8_t code, Affine affine) { return rounded_product(levels[code], affine.scale); }
};

template <>
struct Rule<Nf4> {
  using Codes = NormalCodes;

  static bool check(Checks& check, const Nf4& format) {
    return is_power_of_two_in(format.block_size, 32, 4096) ||
           check.refuse({"block_size must be a power of two from 32 to 4096, but is ", format.block_size});
  }

  static Scheme scheme(const Nf4& format) {
    return {.code_type = DataType::QAsymmU4,
            .scale_type = DataType::Float32,
            .block_length = format.block_size,
            .row_end = RowEnd::Ignored,
            .middle_code = 7,
            .starts_in_high_nibble = true};
  }

  /// bitsandbytes treats a short block differently: it divides, and stores the divisor.
  static BlockScaling choose(const BlockSummary& block, const Scheme& /*scheme*/) {
    const float peak = block.reach.peak();
    const float divisor = peak < 1e-38f ? 1e-38f : peak;
    if (block.is_short) return {.scale = divisor, .divides = true};
    return {.scale = peak, .reciprocal = 1.0f / divisor};
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
