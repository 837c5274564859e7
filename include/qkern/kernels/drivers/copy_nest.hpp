// A copy between strided tensors, as nested loops. Pad, permute and select_channels all reduce to these.
#pragma once

#include <qkern/simd/signatures/reorder.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Loops, innermost first, with those merged that memory does not tell apart. Offsets and steps are in elements.
class CopyNest {
 public:
  static constexpr CopyLoop once{1, 0, 0};

  CopyNest() { loops_[0] = once; }

  Index from = 0;  // Where the current element lies in the source,
  Index to = 0;    // and in the destination.

  /// No loop runs just once, so a single element has depth 0.
  [[nodiscard]] int depth() const { return depth_; }
  /// Level `depth()` is `once`.
  [[nodiscard]] const CopyLoop& operator[](int level) const { return loops_[to_size(level)]; }

  QKERN_NOINLINE void add_outer(Index count, Index from_step, Index to_step) {
    if (count == 1) return;
    CopyLoop& last = at(depth_ > 0 ? depth_ - 1 : 0);
    if (depth_ > 0 && from_step == last.count * last.from_step && to_step == last.count * last.to_step) {
      last.count *= count;
      return;
    }
    turns_[to_size(depth_)] = 0;
    at(depth_) = {count, from_step, to_step};
    at(++depth_) = once;
  }

  /// Removes a loop.
  QKERN_NOINLINE CopyLoop take(int level) {
    const CopyLoop taken = at(level);
    if (level == depth_) return taken;
    for (; level < depth_; ++level) at(level) = at(level + 1);
    --depth_;
    return taken;
  }

  /// Removes the innermost loop if its elements are adjacent on both sides, or in the destination of a fill.
  /// Returns how many adjacent elements each turn then stands for.
  Index take_run(bool is_fill) { return at(0).to_step == 1 && (is_fill || at(0).from_step == 1) ? take(0).count : 1; }

  /// The level of the first loop that has this step on the given side, or else `depth()`.
  [[nodiscard]] int find(Index CopyLoop::* side, Index step) const {
    int level = 0;
    while (level < depth_ && (*this)[level].*side != step) ++level;
    return level;
  }

  /// Keeps only turns `first` to `end - 1` of a loop.
  void narrow(int level, Index first, Index end) {
    from += first * at(level).from_step;
    to += first * at(level).to_step;
    at(level).count = end - first;
    if (end - first == 1) take(level);
  }

  /// Moves on to the next element. After the last, it returns false and is back at the first.
  QKERN_NOINLINE bool advance() {
    for (int level = 0; level < depth_; ++level) {
      const CopyLoop& loop = at(level);
      Index& turn = turns_[to_size(level)];
      const Index moves = turn + 1 < loop.count ? 1 : -turn;
      turn += moves;
      from += moves * loop.from_step;
      to += moves * loop.to_step;
      if (moves == 1) return true;
    }
    return false;
  }

 private:
  CopyLoop& at(int level) { return loops_[to_size(level)]; }

  std::array<CopyLoop, max_rank + 1> loops_;
  std::array<Index, max_rank> turns_;
  int depth_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
