#pragma once

#include <qkern/core/tensor_info.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace qkern {

/// A tensor in a buffer that someone else owns. Make one with `view()`, and name its type as `View` or `ConstView`.
template <DataType Type, class Element>
class BasicView {
 public:
  /// The tag that selects the codec.
  static constexpr DataType type = Type;

  /// Nothing is checked until a kernel gets the view.
  QKERN_ISA_TAG constexpr BasicView(std::span<Element> buffer, const Shape& shape,
                                    const Quantization& quantization = {}) noexcept
      : buffer_(buffer), info_{.type = Type, .quantization = quantization} {
    detail::copy_axes(shape, info_.shape);
  }

  /// A writable view converts to a read-only one.
  template <class Mutable>
    requires std::is_same_v<const Mutable, Element>
  QKERN_ISA_TAG constexpr BasicView(const BasicView<Type, Mutable>& other) noexcept
      : buffer_(other.buffer()), info_(other.info()) {}

  /// This view with the given strides, in elements. An input may repeat elements with a stride of 0, or go
  /// backwards with a negative one. The buffer always starts at the element that is lowest in memory.
  QKERN_ISA_TAG [[nodiscard]] constexpr BasicView with_strides(const Dims& strides) const noexcept {
    BasicView result = *this;
    result.info_.strides = strides;
    return result;
  }

  /// The whole buffer, which may be longer than the tensor.
  [[nodiscard]] constexpr const std::span<Element>& buffer() const noexcept { return buffer_; }
  /// The type, shape, quantization and strides.
  [[nodiscard]] constexpr const TensorInfo& info() const noexcept { return info_; }

 private:
  std::span<Element> buffer_;
  TensorInfo info_;
};

/// A view that kernels can read and write.
template <DataType Type>
using View = BasicView<Type, StorageOf<Type>>;

/// A view that kernels can only read.
template <DataType Type>
using ConstView = BasicView<Type, const StorageOf<Type>>;

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

template <class Range>
concept SizedBuffer = requires(Range& buffer) {
  std::data(buffer);
  std::size(buffer);
};

/// The elements of a `Range&&` argument that a view is to borrow.
template <class Range>
constexpr auto borrow(Range& buffer) {
  static_assert(SizedBuffer<Range>,
                "qkern: view() needs the buffer's size, so pass a container, an array or std::span(pointer, size)");
  if constexpr (SizedBuffer<Range>) {
    static_assert(outlives_call<Range>, "qkern: a view borrows its buffer, so a temporary container would dangle");
    return std::span<std::remove_pointer_t<decltype(std::data(buffer))>>(std::data(buffer), std::size(buffer));
  } else {
    return std::span<std::remove_pointer_t<std::remove_cvref_t<Range>>>();  // So that no second error follows.
  }
}

/// A message cannot name a template argument, so each built-in storage type has its own.
template <class Storage, class Element>
constexpr auto require_storage() {
  constexpr bool matches = std::is_same_v<Storage, Element>;
  if constexpr (std::is_same_v<Storage, float>) {
    static_assert(matches, "qkern: this DataType needs a buffer of float");
  } else if constexpr (std::is_same_v<Storage, std::uint8_t>) {
    static_assert(matches,
                  "qkern: this DataType needs a buffer of std::uint8_t, as every packed type and 8-bit float does");
  } else if constexpr (std::is_same_v<Storage, std::int8_t>) {
    static_assert(matches, "qkern: this DataType needs a buffer of std::int8_t");
  } else if constexpr (std::is_same_v<Storage, std::uint16_t>) {
    static_assert(matches, "qkern: this DataType needs a buffer of std::uint16_t, as every 16-bit float does");
  } else if constexpr (std::is_same_v<Storage, std::int16_t>) {
    static_assert(matches, "qkern: this DataType needs a buffer of std::int16_t");
  } else if constexpr (std::is_same_v<Storage, std::int32_t>) {
    static_assert(matches, "qkern: this DataType needs a buffer of std::int32_t");
  } else {
    static_assert(matches, "qkern: this DataType needs a buffer of its Codec's Storage");
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Views a contiguous range, such as a vector, an array or a span, as a tensor. A const range gives a `ConstView`.
template <DataType Type, class Range>
constexpr auto view(Range&& buffer, const Shape& shape, const Quantization& quantization = {}) noexcept {
  static_assert(
      requires { typename Codec<Type>::Storage; }, "qkern: specialise Codec for this DataType before its first view");
  const auto elements = detail::borrow<Range>(buffer);
  using Element = typename decltype(elements)::element_type;
  detail::require_storage<StorageOf<Type>, std::remove_const_t<Element>>();
  return BasicView<Type, Element>(elements, shape, quantization);
}

}  // namespace qkern::inline QKERN_ISA
