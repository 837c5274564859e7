#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/float_bits.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// How far some values reach on either side of zero, as the bits of two magnitudes. Those order as integers, with NaN
/// above infinity, so no CPU's treatment of NaN, -0 or subnormals can change the result.
struct Reach {
  std::int32_t below = 0;
  std::int32_t above = 0;

  constexpr void include(Reach other) {
    if (other.below > below) below = other.below;
    if (other.above > above) above = other.above;
  }
  constexpr void include(float value) {
    include({static_cast<std::int32_t>(bits_of(value) ^ f32_sign), static_cast<std::int32_t>(bits_of(value))});
  }

  [[nodiscard]] constexpr float min() const { return -float_of(static_cast<std::uint32_t>(below)); }
  [[nodiscard]] constexpr float max() const { return float_of(static_cast<std::uint32_t>(above)); }
  /// The greatest magnitude.
  [[nodiscard]] constexpr float peak() const { return below > above ? -min() : max(); }
};

}  // namespace qkern::inline QKERN_ISA::detail

#include <qkern/core/restore_macros.inl>
