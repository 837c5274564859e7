#pragma once

#include <qkern/core/tensor_info.hpp>

#include <cstddef>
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
      : buffer_(buffer), info_{.type = Type, .shape = shape, .quantization = quantization} {}

  /// A writable view converts to a read-only one.
  template <class Mutable>
    requires std::is_same_v<const Mutable, Element>
  QKERN_ISA_TAG constexpr BasicView(const BasicView<Type, Mutable>& other) noexcept
      : buffer_(other.buffer()), info_(other.info()) {}

  /// This view with the given strides, in elements. An input may repeat elements with a stride of 0.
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
struct Borrowed {
  static_assert(
      requires(Range& buffer) { std::size(buffer); },
      "qkern: view() needs the buffer's size, so pass a container, an array or std::span(pointer, size)");
  static_assert(outlives_call<Range>, "qkern: a view borrows its buffer, so a temporary container would dangle");
  using Element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;
};

/// The element type of a `Range&&` argument that a view is to borrow.
template <class Range>
using BorrowedElement = typename Borrowed<Range>::Element;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Views a contiguous range, such as a vector, an array or a span, as a tensor. A const range gives a `ConstView`.
template <DataType Type, class Range>
constexpr auto view(Range&& buffer, const Shape& shape, const Quantization& quantization = {}) noexcept {
  using Element = detail::BorrowedElement<Range>;
  static_assert(std::is_same_v<std::remove_const_t<Element>, StorageOf<Type>>,
                "qkern: the buffer's element type is not StorageOf<Type> for this DataType");
  return BasicView<Type, Element>({std::data(buffer), std::size(buffer)}, shape, quantization);
}

}  // namespace qkern::inline QKERN_ISA
