#pragma once

#include <qkern/core/arrays.hpp>
#include <qkern/core/data_type.hpp>
#include <qkern/core/dims.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// A quiet NaN that no arithmetic makes, so that `{}` can be told from `{.scale = 1}` and from a scale that went wrong.
inline constexpr std::uint32_t no_scale_bits = 0x7fd5'ca1e;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern {

/// The parameters of a tensor: one scale and zero point, or several (see `per_axis` and `per_block`).
struct Quantization {
  /// Finite, and positive to encode with. Not used when there is an axis. Left out, it is a NaN that stands for 1
  /// wherever codes are only moved, and beside a zero point that is not 0.
  float scale = QKERN_BIT_CAST(float, detail::no_scale_bits);
  std::int32_t zero_point = 0;              ///< Within the type's range. Used unless there are `zero_points`.
  bool has_axis = false;                    ///< Whether the next five members apply.
  int axis = 0;                             ///< The axis that the parameters follow.
  Borrowed<float> scales{};                 ///< One per index along the axis, or per block. Any finite values.
  Borrowed<std::int32_t> zero_points{};     ///< As many, or none.
  Index block_size = 0;                     ///< Elements along the axis that share parameters. 0 means per axis.
  Borrowed<std::uint16_t> scale_bits{};     ///< In place of `scales`, for a `scale_type` of 16 bits.
  DataType scale_type = DataType::Float32;  ///< Or `Float16` or `BFloat16`. `scale` is rounded to it; see `Scaling`.
  bool is_narrow = false;  ///< Whether encoding leaves the type's lowest code unused, as in -127 to 127.
};

/// The parameters of one element: `real = (code - zero_point) * scale`.
struct alignas(8) Affine {                  // So that it moves as whole words, which halves the time of the reference.
  float scale = 1.0f;                       ///< The real distance between neighbouring codes.
  std::int32_t zero_point = 0;              ///< The code of real zero.
  DataType scale_type = DataType::Float32;  ///< As in `Quantization`.
  bool is_narrow = false;                   ///< As in `Quantization`.

  /// As the parameters of a whole tensor, so that a view takes it.
  QKERN_ISA_TAG constexpr operator Quantization() const noexcept {
    return {.scale = scale, .zero_point = zero_point, .scale_type = scale_type, .is_narrow = is_narrow};
  }
  /// Whether all members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const Affine&) const noexcept = default;
};

/// Marks an array of scales as the bits of f16 values.
struct Float16Scales {
  static constexpr DataType type = DataType::Float16;  ///< The `scale_type` that it gives.
  Borrowed<std::uint16_t> bits;                        ///< The scales.
};

/// Marks an array of scales as the bits of bf16 values.
struct BFloat16Scales {
  static constexpr DataType type = DataType::BFloat16;  ///< The `scale_type` that it gives.
  Borrowed<std::uint16_t> bits;                         ///< The scales.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA {

/// One scale, and optionally one zero point, per index along `axis`. The arrays are borrowed, not copied.
template <class Scales, class ZeroPoints = std::span<const std::int32_t>>
constexpr Quantization per_axis(int axis, Scales&& scales, ZeroPoints&& zero_points = {}) noexcept {
  using Given = std::remove_cvref_t<Scales>;
  constexpr bool are_bits = std::is_same_v<Given, Float16Scales> || std::is_same_v<Given, BFloat16Scales>;
  static_assert(are_bits || detail::ArrayOf<Scales, float>,
                "qkern: scales must be a contiguous range of float, Float16Scales or BFloat16Scales");
  static_assert(detail::ArrayOf<ZeroPoints, std::int32_t>,
                "qkern: zero points must be a contiguous range of std::int32_t");
  static_assert((are_bits || detail::outlives_call<Scales>) && detail::outlives_call<ZeroPoints>,
                "qkern: scales and zero points are borrowed, so a temporary container would dangle");
  Quantization result{.scale = 1, .has_axis = true, .axis = axis, .zero_points = zero_points};
  if constexpr (are_bits) {
    result.scale_bits = scales.bits;
    result.scale_type = Given::type;
  } else {
    result.scales = scales;
  }
  return result;
}

/// Parameters for each `block_size` elements along `axis`, where the last block may be short. As in ONNX, the arrays
/// are row-major, and have the tensor's shape with `ceil(extent / block_size)` along that axis.
template <class Scales, class ZeroPoints = std::span<const std::int32_t>>
constexpr Quantization per_block(int axis, Index block_size, Scales&& scales, ZeroPoints&& zero_points = {}) noexcept {
  Quantization result = per_axis(axis, std::forward<Scales>(scales), std::forward<ZeroPoints>(zero_points));
  result.block_size = block_size == 0 ? -1 : block_size;  // So that kernels refuse it, and do not read it as per axis.
  return result;
}

}  // namespace qkern::inline QKERN_ISA
