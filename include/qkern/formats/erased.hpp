// Views with their type moved from the template to run time. Everything behind the public calls works on these, so it
// is compiled once, and N input types and M output types cost N + M pieces of code.
#pragma once

#include <qkern/core/any_view.hpp>
#include <qkern/formats/codecs.hpp>
#include <qkern/formats/parameters.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// The constants of a codec.
struct TypeFacts {
  const char* name;
  Index bytes;  // Of one element outside a tensor, where it is not packed.
  int bits;
  bool quantized;  // Whether it holds integer codes.
  bool takes_scale;
  std::int64_t lowest = 0;  // The range of those codes, and so of the zero point.
  std::int64_t highest = 0;

  [[nodiscard]] constexpr bool is_packed() const { return bits < 8; }
};

template <ValidCodec C>
inline constexpr TypeFacts facts_of = [] {
  TypeFacts facts{C::name, sizeof(typename C::Storage), bits_of_codec<C>, C::quantized, TakesScale<C>};
  if constexpr (C::quantized) {
    facts.lowest = std::int64_t{C::lowest};
    facts.highest = std::int64_t{C::highest};
  }
  return facts;
}();

/// Stands in for a tag that has no built-in codec, until the checks refuse it.
inline constexpr TypeFacts unknown_type{"unknown", 0, 8, false, false};

inline constexpr auto built_in_facts = [] {
  std::array<const TypeFacts*, built_in_type_count> facts{};
  for_each_data_type([&]<DataType Type>() { facts[static_cast<std::size_t>(Type)] = &facts_of<Codec<Type>>; });
  return facts;
}();

constexpr const TypeFacts& facts_for(DataType type) {
  const auto index = static_cast<std::size_t>(type);
  return index < built_in_facts.size() ? *built_in_facts[index] : unknown_type;
}

/// The bytes that hold `n` elements.
constexpr Index bytes_for(Index n, const TypeFacts& type) {
  return type.is_packed() ? (n * type.bits + 7) / 8 : n * type.bytes;
}

/// The bytes of one element of any type. A packed code takes a whole byte, and is sign-extended.
using ElementBytes = std::array<std::byte, 4>;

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

using DecodeOne = float (*)(const std::byte* element, Affine affine);
using EncodeOne = void (*)(float value, std::byte* element, Affine affine, Rounding rule);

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

/// A buffer and what it holds. `Byte` is const for an input.
template <class Byte>
struct Tensor {
  Byte* data;
  Index capacity;  // In bytes.
  const TensorInfo& info;
  const TypeFacts& type;
  Index last_packed = -1;  // The offset of the last element, if the tensor is packed and was given no strides.

  /// The same elements, described in another way.
  [[nodiscard]] Tensor seen_as(const TensorInfo& other) const { return {data, capacity, other, type, last_packed}; }
};

template <class Byte>
std::byte load_packed(const Tensor<Byte>& tensor, Index offset) {
  const Index bit = offset * tensor.type.bits;
  const int code = (std::to_integer<int>(tensor.data[bit >> 3]) >> (bit & 7)) & ((1 << tensor.type.bits) - 1);
  const int sign = tensor.type.lowest < 0 ? 1 << (tensor.type.bits - 1) : 0;
  return static_cast<std::byte>((code ^ sign) - sign);
}

/// The other bits of the byte stay as they are, except that those after the last element become zero.
inline void store_packed(const Tensor<std::byte>& tensor, Index offset, std::byte code) {
  const Index bit = offset * tensor.type.bits;
  // As integers, since std::byte's shift is a function that files with different flags share; see core/abi.hpp.
  const int mask = (1 << tensor.type.bits) - 1;
  const int replaced = (offset == tensor.last_packed ? 0xff : mask) << (bit & 7);
  const int placed = (std::to_integer<int>(code) & mask) << (bit & 7);
  std::byte& byte = tensor.data[bit >> 3];
  byte = static_cast<std::byte>((std::to_integer<int>(byte) & ~replaced) | placed);
}

/// A tensor that can be decoded.
struct Input : Tensor<const std::byte> {
  DecodeOne decode;
};

/// A tensor that can be encoded.
struct Output : Tensor<std::byte> {
  EncodeOne encode;
  Rounding rounding;
};

template <class Byte, class View>
Tensor<Byte> tensor_of(const View& view, const TypeFacts& type) {
  static_assert(std::is_const_v<Byte> || !std::is_const_v<std::remove_pointer_t<decltype(view.buffer().data())>>,
                "qkern: the output view is read-only, since it was made from a const range");
  const TensorInfo& info = view.info();
  const Index count = type.is_packed() && !has_strides(info) ? std::max<Index>(info.element_count(), 0) : 0;
  return {reinterpret_cast<Byte*>(view.buffer().data()), static_cast<Index>(view.buffer().size_bytes()), info, type,
          count - 1};
}

template <class Byte, DataType Type, class Element>
Tensor<Byte> erase(const BasicView<Type, Element>& view) {
  static_assert(ValidCodec<Codec<Type>>, "qkern: this DataType's Codec does not satisfy qkern::ValidCodec");
  return tensor_of<Byte>(view, facts_of<Codec<Type>>);
}

template <class Byte, class ViewByte>
Tensor<Byte> erase(const BasicAnyView<ViewByte>& view) {
  return tensor_of<Byte>(view, facts_for(view.info().type));
}

}  // namespace qkern::inline QKERN_ISA::detail
