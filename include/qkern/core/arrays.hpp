// The array members of descriptors. None can be left pointing into a temporary.
#pragma once

#include <qkern/core/abi.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// Whether the elements of a `Range&&` argument outlive the call.
template <class Range>
inline constexpr bool outlives_call =
    std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<std::remove_cv_t<Range>>;

template <class Range, class T>
concept ArrayOf = std::is_convertible_v<Range&, std::span<const T>>;

/// Whether a range's type alone says that it has at most `Limit` elements.
template <class Range, std::size_t Limit>
inline constexpr bool has_at_most = false;
template <class T, std::size_t Count, std::size_t Limit>
inline constexpr bool has_at_most<std::array<T, Count>, Limit> = Count <= Limit;

/// A number that may be written in a list of `T`: any for a float, and an integer for an integer.
template <class Number, class T>
concept NumberFor = std::integral<Number> || (std::floating_point<Number> && std::floating_point<T>);

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern {

/// A span of an array that someone else owns. Making one of a temporary container does not compile.
template <class T>
class Borrowed : public std::span<const T> {
 public:
  /// No values.
  QKERN_ISA_TAG constexpr Borrowed() noexcept {}  // NOLINT(modernize-use-equals-default): that would lose the tag.

  /// Borrows `count` values.
  QKERN_ISA_TAG constexpr Borrowed(const T* first, std::size_t count) noexcept : std::span<const T>(first, count) {}

  /// Borrows a contiguous range, such as a vector, an array or a span.
  template <detail::ArrayOf<T> Range>
    requires(!std::is_same_v<std::remove_cvref_t<Range>, Borrowed>)
  QKERN_ISA_TAG constexpr Borrowed(Range&& values) noexcept : std::span<const T>(values) {
    static_assert(detail::outlives_call<Range>,
                  "qkern: this array is borrowed, so a temporary container would dangle; keep it in a variable");
  }
};

/// An array in a descriptor. It borrows a variable or a span, and keeps its own copy of a list in braces or of a
/// temporary container. Only a temporary of over 16 values is copied to the heap.
template <class T>
class Values {
 public:
  /// No values.
  QKERN_ISA_TAG constexpr Values() noexcept {}  // NOLINT(modernize-use-equals-default): that would lose the tag.

  /// Keeps the numbers, as in `.mean = {0.485f, 0.456f, 0.406f}`.
  template <detail::NumberFor<T>... Numbers>
  QKERN_ISA_TAG constexpr Values(Numbers... numbers) : Values(std::array{static_cast<T>(numbers)...}) {}

  /// Borrows `count` values.
  template <class Element>
    requires std::is_same_v<const Element, const T>
  QKERN_ISA_TAG constexpr Values(Element* first, std::size_t count) noexcept : elsewhere_(first), size_(count) {}

  /// Takes a contiguous range, such as a vector, an array or a span.
  template <class Range>
    requires(!std::is_same_v<std::remove_cvref_t<Range>, Values> && detail::ArrayOf<Range, T>)
  QKERN_ISA_TAG constexpr Values(Range&& range) noexcept(detail::outlives_call<Range>) {
    const std::span<const T> values(range);
    size_ = values.size();
    if constexpr (detail::outlives_call<Range>) {
      elsewhere_ = values.data();
    } else if (detail::has_at_most<std::remove_cv_t<Range>, capacity> || size_ <= capacity) {
      for (std::size_t i = 0; i < size_; ++i) held_[i] = values[i];
    } else if constexpr (!detail::has_at_most<std::remove_cv_t<Range>, capacity>) {
      heap_ = &heap_functions;
      elsewhere_ = heap_->copy(values);
    }
  }

  /// A copy borrows what the original borrows, and keeps what it keeps.
  QKERN_ISA_TAG constexpr Values(const Values& other)
      : elsewhere_(other.heap_ != nullptr ? other.heap_->copy(other) : other.elsewhere_),
        size_(other.size_),
        heap_(other.heap_),
        held_(other.held_) {}
  QKERN_ISA_TAG constexpr Values& operator=(Values other) noexcept {
    const T* const replaced = elsewhere_;
    const Heap* const its_heap = heap_;
    elsewhere_ = other.elsewhere_;
    size_ = other.size_;
    heap_ = other.heap_;
    held_ = other.held_;
    other.elsewhere_ = replaced;
    other.heap_ = its_heap;
    return *this;
  }
  // Inlined, since it ends up in the descriptors' destructors, which files with different flags share.
  QKERN_ISA_TAG QKERN_ALWAYS_INLINE constexpr ~Values() {
    if (heap_ != nullptr) heap_->release(elsewhere_);
  }

  // These have no tag, since standard templates that every file shares call them. They only load integers.

  /// The values, as a contiguous range.
  [[nodiscard]] constexpr const T* data() const noexcept { return elsewhere_ != nullptr ? elsewhere_ : held_.data(); }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] constexpr const T* begin() const noexcept { return data(); }
  [[nodiscard]] constexpr const T* end() const noexcept { return data() + size_; }
  [[nodiscard]] constexpr const T& operator[](std::size_t i) const noexcept { return data()[i]; }

 private:
  static constexpr std::size_t capacity = 16;

  /// Reached through a pointer, so that a program which keeps no long array links without a heap.
  struct Heap {
    const T* (*copy)(std::span<const T> values);
    void (*release)(const T* values);
  };
  QKERN_ISA_TAG static const T* copy_to_heap(std::span<const T> values) {
    T* const copy = new T[values.size()];
    for (std::size_t i = 0; i < values.size(); ++i) copy[i] = values[i];
    return copy;
  }
  QKERN_ISA_TAG static void release(const T* values) { delete[] values; }
  QKERN_ISA_TAG static constexpr Heap heap_functions{&copy_to_heap, &release};

  const T* elsewhere_ = nullptr;  // Null if the values are in `held_`.
  std::size_t size_ = 0;
  const Heap* heap_ = nullptr;  // Null unless they are this object's own, on the heap.
  std::array<T, capacity> held_{};
};

}  // namespace qkern

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<qkern::Borrowed<T>> = true;
