#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>
#include <span>
#include <type_traits>

namespace qkern {

/// The parameters of one element: `real = (code - zero_point) * scale`.
struct Affine {
  float scale = 1.0f;           ///< The real distance between neighbouring codes.
  std::int32_t zero_point = 0;  ///< The code of real zero.

  /// Whether both members are equal.
  QKERN_ISA_TAG constexpr bool operator==(const Affine&) const noexcept = default;
};

/// The parameters of a tensor: one scale and zero point, or one per index along an axis (see `per_axis`).
struct Quantization {
  float scale = 1.0f;                           ///< Finite and positive. Not used when there is an axis.
  std::int32_t zero_point = 0;                  ///< Within the type's range. Used unless there are `zero_points`.
  bool has_axis = false;                        ///< Whether the members below apply.
  int axis = 0;                                 ///< The axis that the parameters follow.
  std::span<const float> scales{};              ///< One per index along the axis. Borrowed.
  std::span<const std::int32_t> zero_points{};  ///< One per index along the axis, or none. Borrowed.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

/// Whether the elements of a `Range&&` argument outlive the call.
template <class Range>
inline constexpr bool outlives_call = std::is_lvalue_reference_v<Range> || is_span<std::remove_cv_t<Range>>;

/// The parameters at index `channel` of the quantized axis, if there is one.
constexpr Affine affine_at(const Quantization& quantization, Index channel) {
  if (!quantization.has_axis) return {quantization.scale, quantization.zero_point};
  const std::size_t i = to_size(channel);
  return {quantization.scales[i],
          quantization.zero_points.empty() ? quantization.zero_point : quantization.zero_points[i]};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// One scale, and optionally one zero point, per index along `axis`. The arrays are borrowed, not copied.
template <class Scales = std::span<const float>, class ZeroPoints = std::span<const std::int32_t>>
constexpr Quantization per_axis(int axis, Scales&& scales, ZeroPoints&& zero_points = {}) noexcept {
  static_assert(std::is_convertible_v<Scales&, std::span<const float>>,
                "qkern: scales must be a contiguous range of float");
  static_assert(std::is_convertible_v<ZeroPoints&, std::span<const std::int32_t>>,
                "qkern: zero points must be a contiguous range of std::int32_t");
  static_assert(detail::outlives_call<Scales> && detail::outlives_call<ZeroPoints>,
                "qkern: per_axis() borrows its arrays, so a temporary container would dangle");
  return {.has_axis = true, .axis = axis, .scales = scales, .zero_points = zero_points};
}

}  // namespace qkern::inline QKERN_ISA
