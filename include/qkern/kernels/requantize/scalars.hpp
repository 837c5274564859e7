// Arithmetic on single values, for the code around a kernel.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/requantize/fixed_point.hpp>

#include <cstdint>
#include <limits>

namespace qkern {

/// How a real value stands to a threshold.
enum class Is : std::uint8_t {
  Below,    ///< `value < threshold`
  AtMost,   ///< `value <= threshold`
  Equal,    ///< `value == threshold`
  AtLeast,  ///< `value >= threshold`
  Above,    ///< `value > threshold`
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// Searches the decoded values themselves. Solving for the code would round differently, and be off by one at times.
/// The values must not fall as the codes rise.
template <class Decode>
constexpr CodeRange search_rising_codes(CodeRange all, Is relation, float threshold, const Decode& decode) {
  const auto first_code = [&](bool strictly_above) {
    std::int64_t low = all.lowest;
    for (std::int64_t end = all.highest + 1; low < end;) {
      const std::int64_t middle = low + (end - low) / 2;
      const float value = decode(middle);
      if (strictly_above ? value > threshold : value >= threshold) {
        end = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  };
  const bool from_lowest = relation == Is::Below || relation == Is::AtMost;
  const bool to_highest = relation == Is::Above || relation == Is::AtLeast;
  const CodeRange found{from_lowest ? all.lowest : first_code(relation == Is::Above),
                        to_highest ? all.highest : first_code(relation != Is::Below) - 1};
  return found.empty() || is_nan(threshold) ? CodeRange{all.highest + 1, all.lowest - 1} : found;
}

/// Under a negative scale the values fall, so their negatives are searched, for the opposite relation.
template <class Decode>
constexpr CodeRange search_codes(CodeRange all, Is relation, float threshold, Affine affine, const Decode& decode) {
  return in_default_float_mode([&] {
    const float sign = affine.scale < 0 ? -1 : 1;
    const auto opposite = static_cast<Is>(static_cast<int>(Is::Above) - static_cast<int>(relation));
    return search_rising_codes(all, sign < 0 ? opposite : relation, sign * threshold,
                               [&](std::int64_t code) { return sign * decode(code); });
  });
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Exactly the codes whose dequantized value stands so to the threshold. If there is none, `lowest` is above every
/// code and `highest` below, so comparing with one end is enough. Like a codec, it takes `affine` as valid.
template <DataType Type>
constexpr CodeRange codes_where(Is relation, float threshold, Affine affine) noexcept {
  using C = Codec<Type>;
  static_assert(C::quantized, "qkern::codes_where: the type does not hold integer codes");
  return detail::search_codes({C::lowest, C::highest}, relation, threshold, affine, [affine](std::int64_t code) {
    return C::decode(static_cast<typename C::Storage>(code), affine);
  });
}

/// The same for a type known only at run time, with the parameters checked.
inline Result<CodeRange> codes_where(DataType type, Is relation, float threshold, Affine affine) noexcept {
  const detail::TypeFacts& facts = detail::facts_for(type);
  const CodeRange all = detail::codes_of(facts);
  detail::Checks check("codes_where");
  if (!detail::check_integer_type(check, "type", facts) || !check.real("scale", affine.scale, detail::Sign::Any) ||
      !(all.contains(affine.zero_point) ||
        check.refuse({"zero point ", affine.zero_point, " is outside the range of ", facts.name}))) {
    return check.status();
  }
  return detail::search_codes(all, relation, threshold, affine, [affine](std::int64_t code) {
    return AffineCodec<std::int32_t>::decode(static_cast<std::int32_t>(code), affine);
  });
}

/// The multiplier and shift nearest to `ratio`, as TFLite finds them. A ratio below 2^-32 gives zeros.
inline Result<FixedPoint> to_fixed_point(double ratio) noexcept {
  if (ratio >= 0 && detail::is_finite(ratio)) return detail::nearest_fixed_point(ratio);
  return Status(StatusCode::InvalidArgument, "to_fixed_point: ratio must be finite and at least 0");
}

/// `value * ratio`, saturated to 32 bits. The multiplier is not negative. It rounds once for `FixedPointSingle`, and
/// else twice.
constexpr std::int32_t rescale(std::int32_t value, FixedPoint ratio,
                               Rescaling rescaling = Rescaling::FixedPointDouble) noexcept {
  using Limits = std::numeric_limits<std::int32_t>;
  return detail::clamped(detail::times_ratio(value, ratio, detail::fixed_rounding(rescaling)),
                         {Limits::min(), Limits::max()});
}

}  // namespace qkern::inline QKERN_ISA
