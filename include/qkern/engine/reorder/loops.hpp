// The loops that transpose, and that split and merge channels. They know only the size of an element.
#pragma once

#include <qkern/engine/copy/loops.hpp>
#include <qkern/engine/reorder/channel_mover.hpp>
#include <qkern/engine/reorder/squares.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// `bytes` for each of some rows, from rows that lie `pitch` apart, in stores that straddle no cache line.
struct LineCopy {
  MatrixRows<std::byte> to;
  const std::byte* from;
  Index pitch;
  Index bytes;
  bool copies_head;  // Whether to copy what comes before the first whole line,
  bool copies_tail;  // and after the last.
  bool streams;      // Whether the whole lines bypass the cache. `finish_streams` must then follow.
};

/// The loops that reorder elements of one size.
struct ReorderLoops {
  void (*transpose)(const Transposition&);  // It takes any matrix from the least one up.
  Index least_in_rows;
  Index least_out_rows;
  void (*write_lines)(const LineCopy&);  // Null unless the target can bypass the cache.
  ChannelMover (*channel_mover)(bool splits, Index channels, Index pixels);
  bool has_whole_squares = false;  // Whether `transpose` can move a line of each row at once, and stream it.
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/reorder/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// For elements of `Size` bytes. Null for the reference.
template <Index Size>
const ReorderLoops* reorder_loops_on(Target target) {
  return SimdTargets::pick<const ReorderLoops*>(target, [](auto tag) { return reorder_loops<Size>(tag); });
}

/// The same, but it compiles every size.
QKERN_LAZY const ReorderLoops* any_reorder_loops_on(Target target, Index size) {
  return size == 1   ? reorder_loops_on<1>(target)
         : size == 2 ? reorder_loops_on<2>(target)
                     : reorder_loops_on<4>(target);
}

}  // namespace qkern::inline QKERN_ISA::detail
