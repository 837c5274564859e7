#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>
#include <type_traits>

namespace qkern {

/// How a tensor stores its elements. The tag selects a `Codec`. Its numeric value never changes.
enum class DataType : std::uint8_t {
  Float32,    ///< IEEE binary32, in a `float`.
  Float16,    ///< IEEE binary16, as bits in a `std::uint16_t`.
  BFloat16,   ///< The top half of a binary32, as bits in a `std::uint16_t`.
  QAsymmU8,   ///< Codes 0..255, with a scale and a zero point.
  QAsymmS8,   ///< Codes -128..127, with a scale and a zero point.
  QSymmS8,    ///< Codes -128..127. The zero point is normally 0, but is honoured, as in Arm NN.
  QSymmS16,   ///< Codes -32768..32767. The zero point is normally 0, but is honoured, as in Arm NN.
  QAsymmS16,  ///< Codes -32768..32767, with a scale and a zero point.
  Signed32,   ///< 32-bit codes, with a scale and a zero point.
  Boolean,    ///< One `std::uint8_t`: 1 for any value but zero.
  QAsymmU16,  ///< Codes 0..65535, with a scale and a zero point.
  QAsymmU4,   ///< Codes 0..15. Packed: the first element is in a byte's lowest bits, and rows are not aligned to bytes.
  QAsymmS4,   ///< Codes -8..7, packed.
  QAsymmU2,   ///< Codes 0..3, packed.
  QAsymmS2,   ///< Codes -2..1, packed.
  Float8E4M3FN,    ///< Up to 448, with no infinity. The 8-bit and 4-bit floats may take a scale.
  Float8E4M3FNUZ,  ///< Up to 240, with no infinity and no -0.
  Float8E5M2,      ///< Up to 57344.
  Float8E5M2FNUZ,  ///< Up to 57344, with no infinity and no -0.
  Float4E2M1,      ///< 0, 0.5, 1, 1.5, 2, 3, 4 and 6, with a sign. Packed.
  Float8E8M0,      ///< A power of two, as used for scales. It takes no scale itself.

  // Block types, which choose their own scales. A row is whole blocks. These have the bytes of ggml.
  // NOLINTBEGIN(readability-identifier-naming): they keep ggml's names.
  GgufQ4_0 = 64,  ///< 32 codes of 4 bits and a step: 4.5 bits for each weight.
  GgufQ4_1,       ///< The same with an offset: 5 bits.
  GgufQ5_0,       ///< 32 codes of 5 bits and a step: 5.5 bits.
  GgufQ5_1,       ///< The same with an offset: 6 bits.
  GgufQ8_0,       ///< 32 codes of 8 bits and a step: 8.5 bits.
  GgufQ2_K,       ///< 256 codes in sub-blocks with quantized scales, as in all the K types: 2.625 bits.
  GgufQ3_K,       ///< 3.4375 bits.
  GgufQ4_K,       ///< 4.5 bits.
  GgufQ5_K,       ///< 5.5 bits.
  GgufQ6_K,       ///< 6.5625 bits.
  GgufIQ4_NL,     ///< 32 codes of 16 uneven levels, and a step: 4.5 bits.
  GgufIQ4_XS,     ///< 256 such codes, in sub-blocks: 4.25 bits.
  GgufMXFP4,      ///< 32 e2m1 floats and a power of two: 4.25 bits.
  // NOLINTEND(readability-identifier-naming)

  User0 = 128,  ///< Reserved for a codec of your own, as are the tags after it.
  User1,
  User2,
  User3,
};

/// Encodes and decodes one element of a type, or one block. Specialise it for a `User` tag; see `ValidCodec` and
/// `ValidBlockCodec`.
template <DataType Type>
struct Codec;

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// A codec's `bits`, if it packs several elements into a byte, and else all the bits of its `Storage`.
template <class C>
inline constexpr int bits_of_codec = [] {
  if constexpr (requires { C::bits; }) return C::bits;
  return 8 * int{sizeof(typename C::Storage)};
}();

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern {

/// The C++ type of a buffer's elements: the codec's `Storage`, or `std::uint8_t` for a packed type.
template <DataType Type>
using StorageOf =
    std::conditional_t<(detail::bits_of_codec<Codec<Type>> < 8), std::uint8_t, typename Codec<Type>::Storage>;

}  // namespace qkern
