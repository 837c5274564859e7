// The drivers feed the SIMD loops. They address a tensor by position: an element's place in row-major order.
// This header turns positions into memory offsets.
#pragma once

#include <qkern/core/tensor_info.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Axes, innermost first, with those merged that memory does not tell apart. There is always at least one.
class Layout {
 public:
  /// One element.
  Layout() { axes_[0] = {1, 1}; }

  /// Of a tensor that is not empty.
  QKERN_NOINLINE explicit Layout(const TensorInfo& info) : Layout() {
    if (!has_strides(info)) {
      axes_[0].extent = info.element_count();
      return;
    }
    for (int axis = info.shape.rank() - 1; axis >= 0; --axis) add_outer(info.shape[axis], info.strides[axis]);
  }

  void add_outer(Index extent, Index stride) {
    Axis& outermost = axes_[rank_ - 1];
    if (extent == 1) return;
    if (outermost.extent == 1) {
      outermost = {extent, stride};
    } else if (stride == outermost.extent * outermost.stride) {
      outermost.extent *= extent;
    } else {
      axes_[rank_++] = {extent, stride};
    }
  }

  /// A run is the elements along the innermost axis.
  [[nodiscard]] Index run_length() const { return axes_[0].extent; }
  [[nodiscard]] Index run_stride() const { return axes_[0].stride; }
  [[nodiscard]] bool is_one_run() const { return rank_ == 1; }
  [[nodiscard]] bool is_dense() const { return is_one_run() && run_stride() == 1; }

  /// Whether no outer axis has its elements in the gaps of an inner one.
  [[nodiscard]] bool follows_memory() const {
    for (std::size_t axis = 1; axis < rank_; ++axis) {
      if (axes_[axis].stride != 0 && absolute(axes_[axis].stride) < absolute(axes_[axis - 1].stride)) return false;
    }
    return true;
  }

  [[nodiscard]] QKERN_NOINLINE Index offset(Index position) const {
    Coordinates at;
    return locate(position, at);
  }

  /// From one run to the next, while only the second axis turns.
  [[nodiscard]] Index run_pitch() const { return is_one_run() ? 0 : axes_[1].stride; }

  /// Covers the `n` elements from `position` with calls of `visit(offset, count, runs)`. Each stands for `count`
  /// elements of each of some runs, which lie `run_pitch()` apart.
  template <class Visit>
  void for_each_series(Index position, Index n, const Visit& visit) const {
    Coordinates at;
    Index start = locate(position, at);
    while (true) {
      const Index count = lesser(n, run_length() - at[0]);
      const Index runs = at[0] > 0 || count == n ? 1 : lesser(n / count, axes_[1].extent - at[1]);
      visit(start, count, runs);
      n -= count * runs;
      if (n == 0) return;
      start += (runs - 1) * axes_[1].stride - at[0] * run_stride();
      at[0] = 0;
      at[1] += runs - 1;
      std::size_t axis = 1;
      for (; ++at[axis] == axes_[axis].extent; ++axis) {
        start -= (axes_[axis].extent - 1) * axes_[axis].stride;
        at[axis] = 0;
      }
      start += axes_[axis].stride;
    }
  }

  /// Calls `visit(offset, count)` for the part of each run that lies within the `n` elements from `position`.
  template <class Visit>
  void for_each_run(Index position, Index n, const Visit& visit) const {
    for_each_series(position, n, [&](Index offset, Index count, Index runs) {
      for (Index k = 0; k < runs; ++k) visit(offset + k * run_pitch(), count);
    });
  }

 private:
  struct Axis {
    Index extent;
    Index stride;
  };
  using Coordinates = std::array<Index, max_rank>;

  Index locate(Index position, Coordinates& at) const {
    Index result = 0;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      const Index outer = axis + 1 < rank_ ? position / axes_[axis].extent : 0;
      at[axis] = position - outer * axes_[axis].extent;
      result += at[axis] * axes_[axis].stride;
      position = outer;
    }
    return result;
  }

  std::array<Axis, max_rank> axes_;
  std::size_t rank_ = 1;
};

}  // namespace qkern::inline QKERN_ISA::detail
