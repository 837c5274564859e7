// A codec with its type moved from the template to run time: its constants, and its functions on single elements.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/code_range.hpp>
#include <qkern/core/dims.hpp>
#include <qkern/formats/codecs.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace qkern::detail_abi {

/// The constants of a codec.
struct TypeFacts {
  const char* name;
  Index bytes;  // Of one element outside a tensor, where it is not packed.
  int bits;
  bool quantized;  // Whether it holds integer codes.
  bool takes_scale;
  std::int64_t lowest = 0;  // The range of those codes, and so of the zero point.
  std::int64_t highest = 0;
  Index block_size = 0;  // Of a block type, which to the members above is plain bytes.
  Index block_bytes = 0;

  QKERN_ISA_TAG [[nodiscard]] constexpr bool is_block() const { return block_size > 0; }
  QKERN_ISA_TAG [[nodiscard]] constexpr bool is_packed() const { return bits < 8; }
};

/// The bytes of one element of any type. A packed code takes a whole byte, and is sign-extended.
using ElementBytes = std::array<std::byte, 4>;

using DecodeOne = float (*)(const std::byte* element, Affine affine);
using EncodeOne = void (*)(float value, std::byte* element, Affine affine, Rounding rule);

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

template <class C>
inline constexpr TypeFacts facts_of = [] {
  TypeFacts facts{C::name, sizeof(typename C::Storage), bits_of_codec<C>, C::quantized, TakesScale<C>};
  if constexpr (C::quantized) {
    facts.lowest = std::int64_t{C::lowest};
    facts.highest = std::int64_t{C::highest};
  }
  return facts;
}();

template <IsBlockCodec C>
inline constexpr TypeFacts facts_of<C>{C::name, 1, 8, false, false, 0, 0, C::block_size, C::block_bytes};

/// Stands in for a tag that has no built-in codec, until the checks refuse it.
inline constexpr TypeFacts unknown_type{"unknown", 0, 8, false, false};

/// `Make{}.template operator()<Type>()` for each built-in type from `First` on.
template <class Entry, DataType First, class Make>
inline constexpr auto table_from = [] {
  std::array<Entry, type_count_from<First>> entries{};
  std::size_t next = 0;
  for_each_data_type<First>([&]<DataType Type>() { entries[next++] = Make{}.template operator()<Type>(); });
  return entries;
}();

/// The entry of that table for a type, and `otherwise` for a type that it lacks.
template <DataType First = DataType{}, class Entry, class Make>
QKERN_INLINE constexpr Entry entry_for(DataType type, const Entry& otherwise, Make) {
  const std::size_t index = static_cast<std::size_t>(type) - static_cast<std::size_t>(First);
  return index < type_count_from<First> ? table_from<Entry, First, Make>[index] : otherwise;
}

struct FactsOfType {
  template <DataType Type>
  constexpr const TypeFacts* operator()() const {
    return &facts_of<Codec<Type>>;
  }
};

/// `facts_for`, but a block type is unknown too, which saves a test.
constexpr const TypeFacts& element_facts_for(DataType type) { return *entry_for(type, &unknown_type, FactsOfType{}); }

constexpr const TypeFacts& facts_for(DataType type) {
  return type < first_block_type ? element_facts_for(type)
                                 : *entry_for<first_block_type>(type, &unknown_type, FactsOfType{});
}

/// The bytes that hold `n` elements.
constexpr Index bytes_for(Index n, const TypeFacts& type) {
  if (type.is_block()) return (n + type.block_size - 1) / type.block_size * type.block_bytes;
  return type.is_packed() ? (n * type.bits + 7) / 8 : n * type.bytes;
}

/// The elements that `bytes` bytes hold.
constexpr Index elements_in(Index bytes, const TypeFacts& type) {
  if (type.is_block()) return bytes / type.block_bytes * type.block_size;
  return type.is_packed() ? bytes * 8 / type.bits : bytes / type.bytes;
}

constexpr CodeRange codes_of(const TypeFacts& type) { return {type.lowest, type.highest}; }

inline void copy_element(std::byte* to, const std::byte* from, Index bytes) {
  if (bytes == 1) *to = *from;
  if (bytes == 2) std::memcpy(to, from, 2);
  if (bytes == 4) std::memcpy(to, from, 4);
}

template <class Unsigned>
std::int64_t integer_at(const std::byte* element, bool is_signed) {
  Unsigned bits = 0;
  std::memcpy(&bits, element, sizeof bits);
  return is_signed ? std::int64_t{static_cast<std::make_signed_t<Unsigned>>(bits)} : std::int64_t{bits};
}

/// The code in an unpacked element, or its bits if the type is not quantized.
inline std::int64_t code_in(const std::byte* element, const TypeFacts& type) {
  const bool is_signed = type.lowest < 0;
  if (type.bytes == 1) return integer_at<std::uint8_t>(element, is_signed);
  if (type.bytes == 2) return integer_at<std::uint16_t>(element, is_signed);
  return integer_at<std::uint32_t>(element, is_signed);
}

/// The inverse of `code_in`.
inline ElementBytes element_with(std::int64_t code, const TypeFacts& type) {
  ElementBytes element{};
  const auto store = [&](auto bits) { std::memcpy(element.data(), &bits, sizeof bits); };
  if (type.bytes == 1) store(static_cast<std::uint8_t>(code));
  if (type.bytes == 2) store(static_cast<std::uint16_t>(code));
  if (type.bytes == 4) store(static_cast<std::uint32_t>(code));
  return element;
}

template <class C>
float decode_one(const std::byte* element, Affine affine) {
  typename C::Storage stored;
  std::memcpy(&stored, element, sizeof stored);
  return C::decode(stored, affine);
}

template <class C>
void encode_one(float value, std::byte* element, Affine affine, Rounding rule) {
  const typename C::Storage stored = C::encode(value, affine, rule);
  std::memcpy(element, &stored, sizeof stored);
}

struct ScalarCodec {
  DecodeOne decode = nullptr;
  EncodeOne encode = nullptr;
  EncodeOne cast = nullptr;  // The same, except that a float which may take a scale is written without one.
};

/// All are null for a type that is not built in.
QKERN_LAZY ScalarCodec scalar_codec_of(DataType type) {
  return entry_for(type, ScalarCodec{}, []<DataType Type>() {
    using Format = typename Codec<Type>::Format;
    ScalarCodec codec{&decode_one<Format>, &encode_one<Format>, &encode_one<Format>};
    if constexpr (IsScaledFloat<Format>) codec.cast = &encode_one<typename Format::Unscaled>;
    return codec;
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
