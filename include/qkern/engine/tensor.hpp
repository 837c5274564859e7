// Views with their type moved from the template to run time. Everything behind the public calls works on these, so it
// is compiled once, and N input types and M output types cost N + M functions.
#pragma once

#include <qkern/core/any_view.hpp>
#include <qkern/formats/parameters.hpp>
#include <qkern/formats/type_facts.hpp>

#include <cstddef>
#include <type_traits>

namespace qkern::detail_abi {

/// The `Movers` of a type, whose own name depends on the compiler's flags.
struct AnyMovers {};

/// A buffer and what it holds. `Byte` is const for an input.
template <class Byte>
struct Tensor {
  Byte* data;      // The first element. With negative strides, the buffer starts before it.
  Index capacity;  // The bytes in the buffer.
  const TensorInfo& info;
  const TypeFacts& type;
  Index last_packed = -1;  // The offset of the last element, if the tensor is packed and was given no strides.
  // Without them it is transposed element by element, and a kernel that only moves elements runs its reference.
  const AnyMovers* movers = nullptr;

  /// The same elements, described in another way.
  QKERN_ISA_TAG [[nodiscard]] Tensor seen_as(const TensorInfo& other) const {
    return {data, capacity, other, type, last_packed, movers};
  }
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

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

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

template <class T, class View>
QKERN_INLINE T* data_of(const View& view) {
  static_assert(std::is_const_v<T> || !std::is_const_v<std::remove_pointer_t<decltype(view.buffer().data())>>,
                "qkern: the output view is read-only, since it was made from a const range");
  return reinterpret_cast<T*>(view.buffer().data());
}

/// The bytes of a buffer that lie before the first element. It gives 0 for a tensor that the checks will refuse.
QKERN_NOINLINE inline Index bytes_before_first(const TensorInfo& info, const TypeFacts& type, Index capacity) {
  const Index offset = first_offset(info);
  return offset > 0 && !type.is_packed() && type.bytes > 0 && offset < capacity / type.bytes ? offset * type.bytes : 0;
}

template <class Byte, class View>
Tensor<Byte> tensor_of(const View& view, const TypeFacts& type, const AnyMovers* movers = nullptr) {
  const TensorInfo& info = view.info();
  const Index count = type.is_packed() && !has_strides(info) ? larger(info.element_count(), 0) : 0;
  const auto capacity = static_cast<Index>(view.buffer().size_bytes());
  Byte* const start = data_of<Byte>(view);
  const Index before = has_strides(info) && start != nullptr ? bytes_before_first(info, type, capacity) : 0;
  return {start + before, capacity, info, type, count - 1, movers};
}

template <class Byte, DataType Type, class Element>
Tensor<Byte> erase(const BasicView<Type, Element>& view, const AnyMovers* movers = nullptr) {
  static_assert(!IsBlockCodec<Codec<Type>>,
                "qkern: only quantize, dequantize, requantize and compare take a block type");
  static_assert(IsBlockCodec<Codec<Type>> || ValidCodec<Codec<Type>>,
                "qkern: this DataType's Codec does not satisfy qkern::ValidCodec");
  return tensor_of<Byte>(view, facts_of<Codec<Type>>, movers);
}

template <class Byte, class ViewByte>
Tensor<Byte> erase(const BasicAnyView<ViewByte>& view, const AnyMovers* movers = nullptr) {
  return tensor_of<Byte>(view, facts_for(view.info().type), movers);
}

}  // namespace qkern::inline QKERN_ISA::detail
