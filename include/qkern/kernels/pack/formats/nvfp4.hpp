// NVIDIA's NVFP4, as torchao's `nvfp4_quantize` makes it with the scale of `per_tensor_amax_to_scale`.
#pragma once

#include <qkern/kernels/pack/float_codes.hpp>

namespace qkern {

/// 4-bit floats, with an e4m3 scale for each 16 of a row, and a global scale.
struct NvFp4 {};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

template <>
struct Rule<NvFp4> {
  using Codes = FloatCodes<DataType::Float4E2M1>;
  using ScaleCodes = FloatCodes<DataType::Float8E4M3FN>;

  static constexpr float least_scale = 0x1p-6f;  // The least normal e4m3.

  static Scheme scheme(NvFp4 /*format*/) {
    return {.code_type = DataType::Float4E2M1,
            .scale_type = DataType::Float8E4M3FN,
            .block_length = 16,
            .global_steps = Codes::largest * ScaleCodes::largest};
  }

  /// torchao divides by a global scale of 0 too, and so turns a tensor of zeros into NaN.
  static constexpr float divisor_for(float global_scale) { return global_scale == 0 ? 1.0f : global_scale; }

  static BlockScaling choose(const BlockSummary& block, const Scheme& /*scheme*/) {
    const float global = divisor_for(block.global_scale);
    const float wanted = block.reach.peak() / Codes::largest / global;
    const float scale =
        ScaleCodes::Element::decode(ScaleCodes::Element::encode(wanted < least_scale ? least_scale : wanted));
    return {.scale = scale, .reciprocal = 1.0f / global / scale};
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
