// e4m3 with f32 scales, as torchao's `Float8Tensor` has it.
#pragma once

#include <qkern/kernels/pack/float_codes.hpp>

namespace qkern {

/// e4m3 floats, with an f32 scale for each row.
struct Fp8PerRow {};

/// e4m3 floats, with an f32 scale for each block of 128 rows and 128 columns. Those at the edges may be smaller.
struct Fp8Block {};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

template <Index BlockRows, Index BlockLength>
struct Fp8Rule {
  using Codes = FloatCodes<DataType::Float8E4M3FN>;

  static constexpr bool divides = true;

  template <class Format>
  static Scheme scheme(Format /*format*/) {
    return {.code_type = DataType::Float8E4M3FN,
            .scale_type = DataType::Float32,
            .block_length = BlockLength,
            .block_rows = BlockRows,
            .row_end = RowEnd::Short};
  }

  /// torchao finds the scale in the weights' own type.
  static BlockScaling choose(const BlockSummary& block, const Scheme& /*scheme*/) {
    return {.scale = rounded_to(block.weight_type, block.reach.peak() / Codes::largest), .divides = divides};
  }
};

template <>
struct Rule<Fp8PerRow> : Fp8Rule<1, whole_row> {};

template <>
struct Rule<Fp8Block> : Fp8Rule<128, 128> {};

}  // namespace qkern::inline QKERN_ISA::detail::weights
