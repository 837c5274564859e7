// Symmetric int8, as torchao's `Int8Tensor` has it.
#pragma once

#include <qkern/formats/codecs.hpp>
#include <qkern/kernels/pack/scheme.hpp>

#include <cstdint>

namespace qkern {

/// Codes from -128 to 127, with an f32 scale for each row.
struct Int8PerRow {};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

/// Signed bytes. Ties go to even.
struct SignedCodes {
  static std::uint8_t encode(float weight, const BlockScaling& scaling, const Scheme& /*scheme*/) {
    return static_cast<std::uint8_t>(clamped(round_to<std::int32_t>(scaling.steps(weight), Ties::ToEven), -128, 127));
  }

  static float decode(std::uint8_t code, Affine affine) {
    return Codec<DataType::QSymmS8>::decode(static_cast<std::int8_t>(code), affine);
  }
};

template <>
struct Rule<Int8PerRow> {
  using Codes = SignedCodes;

  static Scheme scheme(Int8PerRow /*format*/) {
    return {.code_type = DataType::QSymmS8, .scale_type = DataType::Float32, .block_length = whole_row};
  }

  /// torchao finds the scale in the weights' own type, and keeps it at least f32's epsilon.
  static BlockScaling choose(const BlockSummary& block, const Scheme& /*scheme*/) {
    const float wanted = rounded_to(block.weight_type, block.reach.peak() / 127.5f);
    const float scale = wanted < 0x1p-23f ? 0x1p-23f : wanted;
    return {.scale = scale, .reciprocal = 1.0f / scale};
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
