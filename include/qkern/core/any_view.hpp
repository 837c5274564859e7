#pragma once

#include <qkern/core/view.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace qkern {

/// A view whose type is known only at run time. Make one with `view(buffer, info)`, or from a typed view, and name its
/// type as `AnyView` or `AnyConstView`. A file that passes one to a kernel compiles that kernel for every built-in
/// type.
template <class Byte>
class BasicAnyView {
 public:
  /// Nothing is checked until a kernel gets the view. The buffer must be aligned to the size of an element.
  QKERN_ISA_TAG constexpr BasicAnyView(std::span<Byte> buffer, const TensorInfo& info) noexcept
      : buffer_(buffer), info_(info) {}

  /// Erases the type of a view.
  template <DataType Type, class Element>
    requires(std::is_const_v<Byte> || !std::is_const_v<Element>)
  QKERN_ISA_TAG BasicAnyView(const BasicView<Type, Element>& typed) noexcept
      : buffer_(reinterpret_cast<Byte*>(typed.buffer().data()), typed.buffer().size_bytes()), info_(typed.info()) {}

  /// A writable view converts to a read-only one.
  template <class Mutable>
    requires std::is_same_v<const Mutable, Byte>
  QKERN_ISA_TAG constexpr BasicAnyView(const BasicAnyView<Mutable>& other) noexcept
      : buffer_(other.buffer()), info_(other.info()) {}

  /// The whole buffer, which may be longer than the tensor.
  [[nodiscard]] constexpr const std::span<Byte>& buffer() const noexcept { return buffer_; }
  /// The type, shape, quantization and strides.
  [[nodiscard]] constexpr const TensorInfo& info() const noexcept { return info_; }

 private:
  std::span<Byte> buffer_;
  TensorInfo info_;
};

/// A view of any type that kernels can read and write.
using AnyView = BasicAnyView<std::byte>;

/// A view of any type that kernels can only read.
using AnyConstView = BasicAnyView<const std::byte>;

}  // namespace qkern

namespace qkern::inline QKERN_ISA {

/// Views the bytes of a contiguous range as the tensor that `info` describes. A const range gives an `AnyConstView`.
template <class Range>
auto view(Range&& buffer, const TensorInfo& info) noexcept {
  const auto elements = detail::borrow<Range>(buffer);
  using Element = typename decltype(elements)::element_type;
  static_assert(std::is_trivially_copyable_v<Element>, "qkern: the buffer must hold plain bytes or numbers");
  using Byte = std::conditional_t<std::is_const_v<Element>, const std::byte, std::byte>;
  return BasicAnyView<Byte>({reinterpret_cast<Byte*>(elements.data()), elements.size_bytes()}, info);
}

}  // namespace qkern::inline QKERN_ISA
