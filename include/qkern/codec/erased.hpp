// Views with their type moved from the template to run time. Everything behind the public calls works on these, so it
// is compiled once, and N input types and M output types cost N + M pieces of code.
#pragma once

#include <qkern/codec/codec.hpp>
#include <qkern/core/any_view.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// The constants of a codec.
struct TypeFacts {
  const char* name;
  Index bytes;
  bool quantized;
  std::int64_t lowest;  // The range of codes, when quantized.
  std::int64_t highest;
};

template <ValidCodec C>
inline constexpr TypeFacts facts_of = [] {
  TypeFacts facts{C::name, sizeof(typename C::Storage), C::quantized, 0, 0};
  if constexpr (C::quantized) {
    facts.lowest = std::int64_t{C::lowest};
    facts.highest = std::int64_t{C::highest};
  }
  return facts;
}();

/// Stands in for a tag that has no built-in codec, until the checks refuse it.
inline constexpr TypeFacts unknown_type{"unknown", 0, false, 0, 0};

constexpr const TypeFacts& facts_for(DataType type) {
  const TypeFacts* facts = &unknown_type;
  visit_data_type(type, [&]<DataType Type>() { facts = &facts_of<Codec<Type>>; });
  return *facts;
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
  Index capacity;  // In elements.
  const TensorInfo& info;
  const TypeFacts& type;
};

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
Byte* data_of(const View& view) {
  static_assert(std::is_const_v<Byte> || !std::is_const_v<std::remove_pointer_t<decltype(view.buffer().data())>>,
                "qkern: the output view is read-only, since it was made from a const range");
  return reinterpret_cast<Byte*>(view.buffer().data());
}

template <class Byte, DataType Type, class Element>
Tensor<Byte> erase(const BasicView<Type, Element>& view) {
  static_assert(ValidCodec<Codec<Type>>, "qkern: this DataType's Codec does not satisfy qkern::ValidCodec");
  return {data_of<Byte>(view), static_cast<Index>(view.buffer().size()), view.info(), facts_of<Codec<Type>>};
}

template <class Byte, class ViewByte>
Tensor<Byte> erase(const BasicAnyView<ViewByte>& view) {
  const TypeFacts& type = facts_for(view.info().type);
  const Index capacity = type.bytes > 0 ? static_cast<Index>(view.buffer().size()) / type.bytes : 0;
  return {data_of<Byte>(view), capacity, view.info(), type};
}

}  // namespace qkern::inline QKERN_ISA::detail
