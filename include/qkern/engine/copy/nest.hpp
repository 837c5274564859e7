// A copy between strided tensors, as nested axes. Pad, permute and select_channels all reduce to these.
#pragma once

#include <qkern/core/dims.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// An axis of a copy, and how far each index moves in the source and in the destination.
struct CopyAxis {
  Index count;
  Index from_stride;
  Index to_stride;
};

/// Axes, innermost first, with those merged that memory does not tell apart. Offsets and strides are in elements.
class CopyNest {
 public:
  static constexpr CopyAxis once{1, 0, 0};

  CopyNest() { axes_[0] = once; }

  Index from = 0;  // Where the current element lies in the source,
  Index to = 0;    // and in the destination.

  /// No axis has a single index, so a single element has depth 0.
  [[nodiscard]] int depth() const { return depth_; }
  /// The last level, or 0 if there is none.
  [[nodiscard]] int outermost() const { return depth() > 0 ? depth() - 1 : 0; }
  /// Level `depth()` is `once`.
  [[nodiscard]] const CopyAxis& operator[](int level) const { return axes_[to_size(level)]; }

  QKERN_NOINLINE void add_outer(Index count, Index from_stride, Index to_stride) {
    if (count == 1) return;
    CopyAxis& last = at(depth_ > 0 ? depth_ - 1 : 0);
    if (depth_ > 0 && from_stride == last.count * last.from_stride && to_stride == last.count * last.to_stride) {
      last.count *= count;
      return;
    }
    turns_[to_size(depth_)] = 0;
    at(depth_) = {count, from_stride, to_stride};
    at(++depth_) = once;
  }

  /// Removes an axis.
  QKERN_NOINLINE CopyAxis take(int level) {
    const CopyAxis taken = at(level);
    if (level == depth_) return taken;
    for (; level < depth_; ++level) at(level) = at(level + 1);
    --depth_;
    return taken;
  }

  /// Removes the innermost axis if its elements are adjacent on both sides, or in the destination of a fill.
  /// Returns how many adjacent elements each turn then stands for.
  Index take_run(bool is_fill) {
    return at(0).to_stride == 1 && (is_fill || at(0).from_stride == 1) ? take(0).count : 1;
  }

  /// The level of the first axis that has this stride on the given side, or else `depth()`.
  [[nodiscard]] int find(Index CopyAxis::* side, Index stride) const {
    int level = 0;
    while (level < depth_ && (*this)[level].*side != stride) ++level;
    return level;
  }

  /// The stride on the given side that is nearest to 0. If that does not go forwards, or there is none, it gives 1.
  [[nodiscard]] Index least_stride(Index CopyAxis::* side) const {
    Index least = (*this)[0].*side;
    for (int level = 1; level < depth_; ++level) {
      if (const Index stride = (*this)[level].*side; absolute(stride) < absolute(least)) least = stride;
    }
    return larger(least, 1);
  }

  /// If the source is contiguous but backwards along an axis, walks that from its other end, so that it can be
  /// transposed. A destination that is contiguous along the same axis needs no transpose, and keeps its direction.
  void face_forwards() {
    CopyAxis& axis = at(find(&CopyAxis::from_stride, -1));
    if (axis.from_stride != -1 || axis.to_stride == 1) return;
    from -= axis.count - 1;
    to += (axis.count - 1) * axis.to_stride;
    axis = {axis.count, 1, -axis.to_stride};
  }

  /// Keeps only turns `first` to `end - 1` of an axis.
  void narrow(int level, Index first, Index end) {
    from += first * at(level).from_stride;
    to += first * at(level).to_stride;
    at(level).count = end - first;
    if (end - first == 1) take(level);
  }

  /// Moves on to the next element. After the last, it returns false and is back at the first.
  QKERN_NOINLINE bool advance() {
    for (int level = 0; level < depth_; ++level) {
      const CopyAxis& axis = at(level);
      Index& turn = turns_[to_size(level)];
      const Index moves = turn + 1 < axis.count ? 1 : -turn;
      turn += moves;
      from += moves * axis.from_stride;
      to += moves * axis.to_stride;
      if (moves == 1) return true;
    }
    return false;
  }

 private:
  CopyAxis& at(int level) { return axes_[to_size(level)]; }

  std::array<CopyAxis, max_rank + 1> axes_;
  std::array<Index, max_rank> turns_;
  int depth_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
