// Runs a chain for a kernel's own call, which has no workspace but the stack.
#pragma once

#include <qkern/engine/operands.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>
#include <qkern/engine/rows/row_maker.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

inline constexpr Index stack_arena_bytes = 40960;

/// Writes some rows of one image, in strips that are narrow enough for the arena. Returns false if none is.
QKERN_LAZY QKERN_NOINLINE bool write_strips(const RowMaker& maker, const RowInputs& inputs, const OutputImage& out,
                                            Index image, Index first, Index end) {
  constexpr Index widest_strip = 8192;
  Tile<std::byte, stack_arena_bytes> memory;
  const MatrixCopier scatter(out.element_bytes, any_reorder_loops_on(maker.target(), out.element_bytes));
  const Index fewest_strips = (out.width + widest_strip - 1) / widest_strip;
  Index strips = fewest_strips;
  Thrift thrift = Thrift::None;
  for (Index x = 0; x < out.width;) {
    const Index width = lesser((out.width + strips - 1) / strips, out.width - x);
    Arena arena(memory.data(), stack_arena_bytes);
    const Rows rows = maker.open({&inputs, image, {x, first, width, end - first}, {}, true, thrift}, arena);
    std::byte* const room = rows.rooms(arena, out.has_dense_rows() ? 0 : 1);
    if (!arena.fits()) {
      if (width == 1 && thrift == Thrift::RowsAndColumns) return false;
      if (width == 1) thrift = thrift == Thrift::None ? Thrift::Rows : Thrift::RowsAndColumns;
      strips = width == 1 ? fewest_strips : strips + 1 + strips / 4;
      continue;
    }
    for (Index y = first; y < end; ++y) {
      if (out.has_dense_rows()) {
        rows.copy(y - first, out.at(image, y, x));
      } else {
        scatter(out.channels, width, {out.at(image, y, x), out.strides.channels, out.strides.width},
                {rows.read(y - first, room), 1, out.channels});
      }
    }
    x += width;
  }
  return true;
}

/// Writes the whole image, at a cost of `work`. Returns false, with only part of it written, if the stack cannot hold
/// what even one column needs. The reference must then run.
QKERN_LAZY bool write_image(const RowMaker& maker, const RowInputs& inputs, const OutputImage& out, Executor* executor,
                            Index work) {
  const Index count = out.images * out.height;
  std::array<bool, most_tasks> failed{};
  run_tasks(executor, task_count(executor, count, work), count, [&](int task, Index first, Index end) {
    for (Index image = first / out.height; image * out.height < end && !failed[to_size(task)]; ++image) {
      const Index top = image * out.height;
      failed[to_size(task)] =
          !write_strips<Unused...>(maker, inputs, out, image, larger(first - top, 0), lesser(end - top, out.height));
    }
  });
  for (const bool has_failed : failed) {
    if (has_failed) return false;
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
