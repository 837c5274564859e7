// The codec of each built-in type, and the one list of them.
#pragma once

#include <qkern/codec/affine_codec.hpp>
#include <qkern/codec/float_codecs.hpp>
#include <qkern/core/data_type.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace qkern {

/// What the kernels need from a `Codec` specialisation.
template <class C>
concept ValidCodec = requires(typename C::Storage stored, float real, Affine affine, Rounding rule) {
  requires sizeof(stored) == 1 || sizeof(stored) == 2 || sizeof(stored) == 4;
  requires std::is_trivially_copyable_v<typename C::Storage>;
  requires !C::quantized || std::integral<typename C::Storage>;  // Whether it takes a scale and a zero point.
  { C::name } -> std::convertible_to<const char*>;               // For messages.
  { C::lowest } -> std::convertible_to<typename C::Storage>;     // Stores the least finite value.
  { C::highest } -> std::convertible_to<typename C::Storage>;    // Stores the greatest finite value.
  { C::encode(real, affine, rule) } -> std::same_as<typename C::Storage>;
  { C::decode(stored, affine) } -> std::same_as<float>;
};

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

#undef QKERN_CODEC

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// Calls `visit.template operator()<Type>()` for each built-in type: every tag up to the first without a codec.
template <DataType Type = DataType{}, class Visit>
constexpr void for_each_data_type(Visit&& visit) {
  if constexpr (requires { typename Codec<Type>::Storage; }) {
    visit.template operator()<Type>();
    for_each_data_type<static_cast<DataType>(static_cast<int>(Type) + 1)>(visit);
  }
}

/// Calls `visit.template operator()<Type>()` for the built-in type that `type` names, if there is one.
template <class Visit>
constexpr void visit_data_type(DataType type, Visit&& visit) {
  for_each_data_type([&]<DataType Type>() {
    if (Type == type) visit.template operator()<Type>();
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
