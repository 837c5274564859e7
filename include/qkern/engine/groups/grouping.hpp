// Which elements a normalization or a softmax takes together.
#pragma once

#include <qkern/engine/element.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// `resolve_axis`, where a scalar counts as a vector of one element.
constexpr int resolve_or_scalar(int axis, const Shape& shape) {
  return shape.rank() == 0 ? 0 : resolve_axis(axis, shape.rank());
}

/// The extent of an axis, likewise.
constexpr Index extent_or_scalar(int axis, const Shape& shape) {
  return shape.rank() == 0 ? 1 : shape[resolve_axis(axis, shape.rank())];
}

/// A tensor seen as `samples` x `rows` x `groups` x `width`. The elements that agree in the first and third of those
/// form a group, and groups are numbered in that order.
struct Grouping {
  Index samples;
  Index rows;
  Index groups;
  Index width;

  /// Groups that span an axis and all after it.
  static Grouping from_axis(const Shape& shape, int axis) {
    const int first = resolve_or_scalar(axis, shape);
    return {1, 1, product(shape, 0, first), product(shape, first, shape.rank())};
  }

  /// Groups that span one axis.
  static Grouping along_axis(const Shape& shape, int axis) {
    const int along = resolve_or_scalar(axis, shape);
    return Grouping{product(shape, 0, along), extent_or_scalar(axis, shape), dense_stride(shape, along), 1}.merged();
  }

  /// `groups` groups of channels, which span every axis from `first` on.
  static Grouping by_channel(const Shape& shape, int axis, Index groups, int first) {
    const int channel = resolve_or_scalar(axis, shape);
    const Index width = extent_or_scalar(axis, shape) / groups * dense_stride(shape, channel);
    return Grouping{product(shape, 0, first), product(shape, first, channel), groups, width}.merged();
  }

  /// A group for each pair of indices along an axis and the next.
  static Grouping by_pair(const Shape& shape, int axis) {
    return Grouping{1, product(shape, 0, axis), shape[axis] * shape[axis + 1], dense_stride(shape, axis + 1)}.merged();
  }

  [[nodiscard]] Index count() const { return samples * groups; }
  [[nodiscard]] Index size() const { return rows * width; }
  /// The positions from one row to the next.
  [[nodiscard]] Index row_length() const { return groups * width; }

  /// The row-major position of a group's first element.
  [[nodiscard]] Index start(Index group) const {
    return rows == 1 ? group * width : group / groups * rows * row_length() + group % groups * width;
  }

 private:
  /// The same groups. Those that are contiguous become one row of one sample.
  [[nodiscard]] Grouping merged() const { return groups == 1 || rows == 1 ? Grouping{1, 1, count(), size()} : *this; }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Calls `visit(position, x)` with the row-major position and real value of each element of a group.
template <class Visit>
void for_each_member(const Input& in, const Grouping& grouping, Index group, const Visit& visit) {
  for (Index row = 0; row < grouping.rows; ++row) {
    const Index start = grouping.start(group) + row * grouping.row_length();
    for (Index position = start; position < start + grouping.width; ++position) {
      visit(position, static_cast<double>(load(in, coordinates_of(in.info.shape, position))));
    }
  }
}

/// Rounds a result to f32, and encodes it at a row-major position.
inline void store_member(const Output& out, Index position, double value) {
  store(out, coordinates_of(out.info.shape, position), static_cast<float>(value));
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
