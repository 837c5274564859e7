#pragma once

#include <qkern/formats/steps.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace qkern {

/// Integer codes from `Lowest` to `Highest`, with a scale and a zero point.
/// A codec that derives from it, and keeps its `encode` and `decode`, runs on the SIMD targets too.
template <std::integral Code, Code Lowest = std::numeric_limits<Code>::min(),
          Code Highest = std::numeric_limits<Code>::max()>
struct AffineCodec {
  static_assert(Lowest < Highest, "qkern: an affine codec needs at least two codes");

  using Storage = Code;                        ///< The type of a buffer's elements.
  using Format = AffineCodec;                  ///< Tells the SIMD targets which maths this is.
  static constexpr bool quantized = true;      ///< Takes a scale and a zero point.
  static constexpr Storage lowest = Lowest;    ///< The least code.
  static constexpr Storage highest = Highest;  ///< The greatest code.

  /// `clamp(round(value / scale) + zero_point)`. NaN gives the zero point, and infinities saturate.
  QKERN_ISA_TAG static constexpr Storage encode(float value, Affine affine = {}, Rounding rule = {}) noexcept {
    const auto steps = detail::whole_steps_in_any_mode<Steps>(value, affine, rule);
    const std::int64_t least = std::int64_t{Lowest} + (affine.is_narrow ? 1 : 0);
    return static_cast<Storage>(
        detail::lesser(detail::larger(std::int64_t{steps} + affine.zero_point, least), Highest));
  }

  /// `float(code - zero_point) * scale`, where the difference is exact.
  QKERN_ISA_TAG static constexpr float decode(Storage code, Affine affine = {}) noexcept {
    const auto steps = static_cast<Steps>(std::int64_t{code} - affine.zero_point);
    return detail::from_steps_in_any_mode(steps, affine);
  }

 private:
  // Holds any difference of two codes. Small cores convert 64-bit integers in software, so it is no wider than needed.
  using Steps = std::conditional_t<(sizeof(Code) < 4), std::int32_t, std::int64_t>;
};

}  // namespace qkern
