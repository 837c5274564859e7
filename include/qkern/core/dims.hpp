#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/abi.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace qkern {

/// An extent, a stride or a position, in elements.
using Index = std::int64_t;

/// The most axes that a tensor can have.
inline constexpr int max_rank = 8;

/// One integer per axis, outermost first: a shape, strides, an order or pad amounts.
class Dims {
 public:
  /// No axes. As a shape, this is a scalar.
  QKERN_ISA_TAG constexpr Dims() noexcept {}  // NOLINT(modernize-use-equals-default): a defaulted one loses its tag.

  /// From integers of any types, as in `{2, x.size()}`.
  template <std::integral... Integers>
  QKERN_ISA_TAG constexpr Dims(Integers... values) noexcept {
    static_assert(sizeof...(values) <= max_rank, "qkern: a tensor has at most 8 axes");
    (push_back(values), ...);
  }

  /// From any range of integers.
  template <class Range>
    requires std::integral<std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>>
  QKERN_ISA_TAG constexpr Dims(const Range& values) noexcept {
    for (const auto value : values) push_back(value);
  }

  /// Adds an innermost axis. An unsigned value beyond `Index` saturates, so kernels refuse it as too large.
  template <std::integral Integer>
  QKERN_ISA_TAG constexpr void push_back(Integer value) noexcept {
    constexpr Index largest = std::numeric_limits<Index>::max();
    if (rank_ == max_rank) {
      truncated_ = true;
    } else {
      const bool fits = value <= 0 || static_cast<std::uint64_t>(value) <= std::uint64_t{largest};
      (*this)[rank_++] = fits ? static_cast<Index>(value) : largest;
    }
  }

  /// The number of axes.
  [[nodiscard]] constexpr int rank() const noexcept { return rank_; }
  /// Whether more than `max_rank` values were given. Kernels refuse such a list.
  [[nodiscard]] constexpr bool truncated() const noexcept { return truncated_; }

  /// The value for an axis in `0..rank() - 1`.
  [[nodiscard]] constexpr Index operator[](int axis) const noexcept { return values_[static_cast<std::size_t>(axis)]; }
  [[nodiscard]] constexpr Index& operator[](int axis) noexcept { return values_[static_cast<std::size_t>(axis)]; }

  /// The values, as a range.
  [[nodiscard]] constexpr const Index* begin() const noexcept { return values_.data(); }
  [[nodiscard]] constexpr const Index* end() const noexcept { return values_.data() + rank_; }

  /// Whether both hold the same values.
  QKERN_ISA_TAG constexpr bool operator==(const Dims& other) const noexcept {
    bool equal = rank_ == other.rank_ && truncated_ == other.truncated_;
    for (int axis = 0; equal && axis < rank_; ++axis) equal = (*this)[axis] == other[axis];
    return equal;
  }

 private:
  std::array<Index, max_rank> values_{};
  int rank_ = 0;
  bool truncated_ = false;
};

/// The extent of each axis.
using Shape = Dims;

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

constexpr std::size_t to_size(Index value) { return static_cast<std::size_t>(value); }

// The kernels use these in place of <algorithm>, which would be a sixth of the compile time in the compiled mode.
constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }
constexpr Index larger(Index a, Index b) { return a > b ? a : b; }
constexpr Index absolute(Index value) {
  return value < 0 ? static_cast<Index>(0 - static_cast<std::uint64_t>(value)) : value;
}
constexpr Index clamped(Index value, Index least, Index most) { return lesser(larger(value, least), most); }

/// The least multiple of `unit` that is `value` or more. Neither is negative.
constexpr Index rounded_up(Index value, Index unit) { return (value + unit - 1) / unit * unit; }

/// `to = from`, for an empty `to`. A list was usually just stored one value at a time, and a CPU stalls on wider loads
/// of that, which would double the cost of a small call.
constexpr void copy_axes(const Dims& from, Dims& to) {
  for (const Index value : from) to.push_back(value);
  if (from.truncated()) to.push_back(0);
}

/// Negative axes count from the end.
constexpr int resolve_axis(Index axis, int rank) { return static_cast<int>(axis < 0 ? axis + rank : axis); }

/// The product of the extents of axes `first` to `last - 1`.
QKERN_NOINLINE constexpr Index product(const Shape& shape, int first, int last) {
  std::uint64_t count = 1;  // Unsigned, since the shape may not have been checked for overflow yet.
  for (int axis = first; axis < last; ++axis) count *= static_cast<std::uint64_t>(shape[axis]);
  return static_cast<Index>(count);
}

/// How many row-major positions one index along `axis` covers.
constexpr Index dense_stride(const Shape& shape, int axis) { return product(shape, axis + 1, shape.rank()); }

}  // namespace qkern::inline QKERN_ISA::detail

#include <qkern/core/restore_macros.inl>
