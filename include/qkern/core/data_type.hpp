#pragma once

#include <cstdint>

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

  User0 = 128,  ///< Reserved for a codec of your own, as are the tags after it.
  User1,
  User2,
  User3,
};

/// Encodes and decodes one element of a type. Specialise it for a `User` tag; see `ValidCodec`.
template <DataType Type>
struct Codec;

/// The C++ type of a buffer's elements.
template <DataType Type>
using StorageOf = typename Codec<Type>::Storage;

}  // namespace qkern
