#pragma once

#include <qkern/formats/codecs.hpp>
#include <qkern/kernels/pack/scheme.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::weights {

/// Elements that are 8-bit or 4-bit floats. They saturate, and keep the sign of a zero.
template <DataType Type>
struct FloatCodes {
  using Element = typename Codec<Type>::Unscaled;

  static constexpr float largest = Element::decode(Element::highest);

  /// A zero stays one even if the scale is 0, where torchao makes it NaN.
  static std::uint8_t encode(float weight, const BlockScaling& scaling, const Scheme& /*scheme*/) {
    return Element::encode(weight == 0 ? weight : scaling.steps(weight));
  }

  static float decode(std::uint8_t code, Affine affine) { return Codec<Type>::decode(code, affine); }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
