#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace qkern {

/// The parameters of a tensor: one scale and zero point, or several (see `per_axis` and `per_block`).
struct Quantization {
  float scale = 1.0f;                           ///< Finite and positive. Not used when there is an axis.
  std::int32_t zero_point = 0;                  ///< Within the type's range. Used unless there are `zero_points`.
  bool has_axis = false;                        ///< Whether the members below apply.
  int axis = 0;                                 ///< The axis that the parameters follow.
  std::span<const float> scales{};              ///< One per index along the axis, or per block. Borrowed.
  std::span<const std::int32_t> zero_points{};  ///< As many, or none. Borrowed.
  Index block_size = 0;                         ///< Elements along the axis that share parameters. 0 means per axis.
  std::span<const std::uint16_t> f16_scales{};  ///< In place of `scales`. Borrowed.
};

/// The parameters of one element: `real = (code - zero_point) * scale`.
struct Affine {
  float scale = 1.0f;           ///< The real distance between neighbouring codes.
  std::int32_t zero_point = 0;  ///< The code of real zero.

  /// As the parameters of a whole tensor, so that a view takes it.
  QKERN_ISA_TAG constexpr operator Quantization() const noexcept { return {scale, zero_point}; }
  /// Whether both members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const Affine&) const noexcept = default;
};

/// Marks an array of scales as the bits of f16 values. Each is widened exactly, and the arithmetic stays f32.
struct Float16Scales {
  std::span<const std::uint16_t> bits;  ///< Borrowed.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

/// Whether the elements of a `Range&&` argument outlive the call.
template <class Range>
inline constexpr bool outlives_call = std::is_lvalue_reference_v<Range> || is_span<std::remove_cv_t<Range>> ||
                                      std::is_same_v<std::remove_cv_t<Range>, Float16Scales>;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// One scale, and optionally one zero point, per index along `axis`. The arrays are borrowed, not copied.
template <class Scales, class ZeroPoints = std::span<const std::int32_t>>
constexpr Quantization per_axis(int axis, Scales&& scales, ZeroPoints&& zero_points = {}) noexcept {
  constexpr bool is_f16 = std::is_same_v<std::remove_cvref_t<Scales>, Float16Scales>;
  static_assert(is_f16 || std::is_convertible_v<Scales&, std::span<const float>>,
                "qkern: scales must be a contiguous range of float, or Float16Scales");
  static_assert(std::is_convertible_v<ZeroPoints&, std::span<const std::int32_t>>,
                "qkern: zero points must be a contiguous range of std::int32_t");
  static_assert(detail::outlives_call<Scales> && detail::outlives_call<ZeroPoints>,
                "qkern: scales and zero points are borrowed, so a temporary container would dangle");
  if constexpr (is_f16) {
    return {.has_axis = true, .axis = axis, .zero_points = zero_points, .f16_scales = scales.bits};
  } else {
    return {.has_axis = true, .axis = axis, .scales = scales, .zero_points = zero_points};
  }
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
