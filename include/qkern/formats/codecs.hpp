// The codec of each built-in type, and the one list of them.
#pragma once

#include <qkern/core/data_type.hpp>
#include <qkern/formats/affine/codec.hpp>
#include <qkern/formats/float/codec.hpp>
#include <qkern/formats/gguf/codec.hpp>
#include <qkern/formats/mini_float/codec.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace qkern {

/// What the kernels need from a `Codec` specialisation. A one-byte codec may also set `bits` to 4 or 2, to be packed.
template <class C>
concept ValidCodec = requires(typename C::Storage stored, float real, Affine affine, Rounding rule) {
  requires sizeof(stored) == 1 || sizeof(stored) == 2 || sizeof(stored) == 4;
  requires(detail::bits_of_codec<C> == 8 * sizeof(stored)) ||
              (sizeof(stored) == 1 && (detail::bits_of_codec<C> == 4 || detail::bits_of_codec<C> == 2));
  requires std::is_trivially_copyable_v<typename C::Storage>;
  requires !C::quantized || std::integral<typename C::Storage>;  // Whether it takes a scale and a zero point.
  { C::name } -> std::convertible_to<const char*>;               // For messages.
  { C::lowest } -> std::convertible_to<typename C::Storage>;     // Stores the least finite value.
  { C::highest } -> std::convertible_to<typename C::Storage>;    // Stores the greatest finite value.
  { C::encode(real, affine, rule) } -> std::same_as<typename C::Storage>;
  { C::decode(stored, affine) } -> std::same_as<float>;
};

namespace detail_formats {

template <class Code, int Bits, int Lowest = std::is_signed_v<Code> ? -(1 << (Bits - 1)) : 0>
struct Packed : AffineCodec<Code, Lowest, Lowest + (1 << Bits) - 1> {
  static constexpr int bits = Bits;
};

template <std::uint32_t ExponentBits, std::uint32_t MantissaBits, Specials Kind>
using ScaledFloat = Scaled<MiniFloat<ExponentBits, MantissaBits, Kind>>;

}  // namespace detail_formats

#define QKERN_CODEC(Type, ...)                 \
  template <>                                  \
  struct Codec<DataType::Type> : __VA_ARGS__ { \
    static constexpr const char* name = #Type; \
  }

QKERN_CODEC(Float32, detail_formats::Float32);
QKERN_CODEC(Float16, detail_formats::Float16);
QKERN_CODEC(BFloat16, detail_formats::BFloat16);
QKERN_CODEC(QAsymmU8, AffineCodec<std::uint8_t>);
QKERN_CODEC(QAsymmS8, AffineCodec<std::int8_t>);
QKERN_CODEC(QSymmS8, AffineCodec<std::int8_t>);
QKERN_CODEC(QSymmS16, AffineCodec<std::int16_t>);
QKERN_CODEC(QAsymmS16, AffineCodec<std::int16_t>);
QKERN_CODEC(Signed32, AffineCodec<std::int32_t>);
QKERN_CODEC(Boolean, detail_formats::Boolean);
QKERN_CODEC(QAsymmU16, AffineCodec<std::uint16_t>);
QKERN_CODEC(QAsymmU4, detail_formats::Packed<std::uint8_t, 4>);
QKERN_CODEC(QAsymmS4, detail_formats::Packed<std::int8_t, 4>);
QKERN_CODEC(QAsymmU2, detail_formats::Packed<std::uint8_t, 2>);
QKERN_CODEC(QAsymmS2, detail_formats::Packed<std::int8_t, 2>);
QKERN_CODEC(Float8E4M3FN, detail_formats::ScaledFloat<4, 3, detail_formats::Specials::TopNan>);
QKERN_CODEC(Float8E4M3FNUZ, detail_formats::ScaledFloat<4, 3, detail_formats::Specials::UnsignedZero>);
QKERN_CODEC(Float8E5M2, detail_formats::ScaledFloat<5, 2, detail_formats::Specials::Ieee>);
QKERN_CODEC(Float8E5M2FNUZ, detail_formats::ScaledFloat<5, 2, detail_formats::Specials::UnsignedZero>);
QKERN_CODEC(Float4E2M1, detail_formats::ScaledFloat<2, 1, detail_formats::Specials::None>);
QKERN_CODEC(Float8E8M0, detail_formats::ExponentOnly);

#undef QKERN_CODEC

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// Calls `visit.template operator()<Type>()` for each built-in type of single elements: every tag up to the first
/// without a codec. From `first_block_type`, it visits the block types.
template <DataType Type = DataType{}, class Visit>
constexpr void for_each_data_type(Visit&& visit) {
  if constexpr (requires { typename Codec<Type>::Storage; }) {
    visit.template operator()<Type>();
    for_each_data_type<static_cast<DataType>(static_cast<int>(Type) + 1)>(visit);
  }
}

template <DataType First>
inline constexpr std::size_t type_count_from = [] {
  std::size_t count = 0;
  for_each_data_type<First>([&]<DataType>() { ++count; });
  return count;
}();

inline constexpr std::size_t built_in_type_count = type_count_from<DataType{}>;

/// A float that can be cast to as it is, or quantized to with a scale.
template <class C>
concept IsScaledFloat = requires { typename C::Unscaled; };

template <class C>
concept TakesScale = C::quantized || IsScaledFloat<C>;

/// Calls `visit.template operator()<Type>()` for the built-in type that `type` names, if there is one.
template <class Visit>
constexpr void visit_data_type(DataType type, Visit&& visit) {
  for_each_data_type([&]<DataType Type>() {
    if (Type == type) visit.template operator()<Type>();
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
