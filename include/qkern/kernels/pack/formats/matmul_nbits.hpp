// The weights of ONNX Runtime's MatMulNBits operator, as its `MatMulNBitsQuantizer` makes them by default.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pack/scheme.hpp>

#include <cstdint>

namespace qkern {

/// Unsigned codes, with a scale for each block of a row. The weights are `[N, K]`, which is the transpose of a MatMul's
/// second input. The defaults are ONNX Runtime's.
struct MatMulNBits {
  int bits = 4;               ///< 4 or 8.
  Index block_size = 128;     ///< 16, 32, 64, 128 or 256. A row's last block may be short.
  bool is_symmetric = false;  ///< If so, there are no zero points, and the middle code means 0.
  /// Float32, Float16 or BFloat16. ONNX Runtime uses the weights' type. Float16 needs weights of that type.
  DataType scale_type = DataType::Float32;
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail::weights {

/// Unsigned codes. The zero point is added before rounding, and ties go up.
struct OffsetCodes {
  static std::uint8_t encode(float weight, const BlockScaling& scaling, const Scheme& scheme) {
    const float code = scaling.steps(weight) + static_cast<float>(scaling.zero_point);
    return static_cast<std::uint8_t>(
        clamped(round_to<std::int32_t>(code, Ties::AwayFromZero), 0, highest_code(scheme)));
  }

  static float decode(std::uint8_t code, Affine affine) { return Codec<DataType::QAsymmU8>::decode(code, affine); }
};

template <>
struct Rule<MatMulNBits> {
  using Codes = OffsetCodes;

  static bool check(Checks& check, const MatMulNBits& format) {
    if (format.bits != 4 && format.bits != 8) return check.refuse({"bits must be 4 or 8, but is ", format.bits});
    if (!is_power_of_two_in(format.block_size, 16, 256)) {
      return check.refuse({"block_size must be a power of two from 16 to 256, but is ", format.block_size});
    }
    return format.scale_type <= DataType::BFloat16 || check.refuse({"scale_type must be Float32, Float16 or BFloat16"});
  }

  static Scheme scheme(const MatMulNBits& format) {
    return {.code_type = format.bits == 4 ? DataType::QAsymmU4 : DataType::QAsymmU8,
            .scale_type = format.scale_type,
            .block_length = format.block_size,
            .row_end = RowEnd::Padded,
            .middle_code = 1 << (format.bits - 1),
            .has_zero_points = !format.is_symmetric};
  }

  /// An f16 scale is rounded before the codes are found, and a bf16 scale only when it is stored.
  static BlockScaling choose(const BlockSummary& block, const Scheme& scheme) {
    BlockScaling scaling = scheme.has_zero_points ? asymmetric(block.reach, scheme) : symmetric(block, scheme);
    if (scheme.scale_type == DataType::Float16) scaling.scale = rounded_to(DataType::Float16, scaling.scale);
    scaling.reciprocal = scaling.scale == 0 ? 0 : 1.0f / scaling.scale;
    return scaling;
  }

 private:
  /// The peak takes code 0, which is the furthest from the middle. So a positive peak gives a negative scale.
  static BlockScaling symmetric(const BlockSummary& block, const Scheme& scheme) {
    const Reach reach = block.reach;
    const float peak = reach.peak() == 0 ? block.first : reach.above > reach.below ? reach.max() : reach.min();
    return {.scale = -peak / static_cast<float>(scheme.middle_code), .zero_point = scheme.middle_code};
  }

  static BlockScaling asymmetric(Reach reach, const Scheme& scheme) {
    const std::int32_t highest = highest_code(scheme);
    const float scale = (reach.max() - reach.min()) / static_cast<float>(highest);
    const auto zero_point = scale == 0 ? 0 : round_to<std::int32_t>(-reach.min() / scale, Ties::AwayFromZero);
    return {.scale = scale, .zero_point = zero_point < highest ? zero_point : highest};
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
