// Where a reshape puts the axes of a fused pass. It only changes where elements are written.
#pragma once

#include <qkern/engine/layout.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// An index along an axis of the pass is a number whose digits may lie in several axes of the output. Cutting 224 rows
/// into patches of 16 gives two digits, with extents of 14 and 16.
class Reshaping {
 public:
  /// Each axis starts as one digit.
  explicit Reshaping(const Shape& shape) : shape_(shape) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] > 1) digits_[count_++] = {axis, axis, shape[axis], 1};
    }
  }

  /// Returns false, and is then spoiled, if a new axis would end within a digit that it does not divide.
  QKERN_COLD bool reshape(const Shape& shape) {
    const Digits before = digits_;
    const std::size_t count = count_;
    count_ = 0;
    shape_ = shape;
    int axis = -1;
    Index room = 1;  // What the digits that are still to come in that axis must multiply to.
    for (std::size_t i = 0; i < count; ++i) {
      for (Digit rest = before[i]; rest.extent > 1;) {
        while (room == 1) room = shape[++axis];
        const Index taken = lesser(room, rest.extent);
        if (room % taken != 0 || rest.extent % taken != 0 || count_ == digits_.size()) return false;
        room /= taken;
        rest.extent /= taken;
        digits_[count_++] = {rest.pass_axis, axis, taken, rest.unit * rest.extent};
      }
    }
    for (int pass_axis = 0; pass_axis < max_rank; ++pass_axis) {
      if (digits_of(pass_axis) > max_rank) return false;
    }
    return true;
  }

  /// Axis i of the result is axis `order[i]`.
  QKERN_COLD void reorder(const Dims& order) {
    const Reshaping before = *this;
    count_ = 0;
    for (int axis = 0; axis < order.rank(); ++axis) {
      shape_[axis] = before.shape_[static_cast<int>(order[axis])];
      for (std::size_t i = 0; i < before.count_; ++i) {
        if (before.digits_[i].out_axis != order[axis]) continue;
        digits_[count_] = before.digits_[i];
        digits_[count_++].out_axis = axis;
      }
    }
  }

  /// The axis of the pass that an axis of the output is, whole and by itself, or else -1.
  [[nodiscard]] int pass_axis_of(int out_axis) const {
    for (std::size_t i = 0; i < count_; ++i) {
      const Digit& digit = digits_[i];
      if (digit.out_axis == out_axis && digit.extent == shape_[out_axis] && digits_of(digit.pass_axis) == 1)
        return digit.pass_axis;
    }
    return -1;
  }

  /// Turns an index along an axis of the pass into an offset in an output with these strides.
  [[nodiscard]] QKERN_NOINLINE Layout layout_of(int pass_axis, const Dims& strides) const {
    Layout layout;
    for (Index unit = 1, done = 0; done < digits_of(pass_axis); ++done) {
      std::size_t i = 0;
      while (digits_[i].pass_axis != pass_axis || digits_[i].unit != unit) ++i;
      Index stride = strides[digits_[i].out_axis];
      for (std::size_t k = i + 1; k < count_ && digits_[k].out_axis == digits_[i].out_axis; ++k)
        stride *= digits_[k].extent;
      layout.add_outer(digits_[i].extent, stride);
      unit *= digits_[i].extent;
    }
    return layout;
  }

 private:
  struct Digit {
    int pass_axis;
    int out_axis;
    Index extent;
    Index unit;  // What it counts in, along the axis of the pass.
  };
  using Digits = std::array<Digit, 2 * max_rank>;  // In the output's row-major order.

  [[nodiscard]] int digits_of(int pass_axis) const {
    int count = 0;
    for (std::size_t i = 0; i < count_; ++i) count += digits_[i].pass_axis == pass_axis ? 1 : 0;
    return count;
  }

  Shape shape_;
  Digits digits_{};
  std::size_t count_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
