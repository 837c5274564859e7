// Cuts work into tasks for an executor. No cut may change a result, and no two tasks may write the same byte.
#pragma once

#include <qkern/codec/erased.hpp>
#include <qkern/core/dims.hpp>
#include <qkern/core/executor.hpp>
#include <qkern/kernels/drivers/layout.hpp>
#include <qkern/kernels/drivers/tile.hpp>

#include <algorithm>

namespace qkern::inline QKERN_ISA::detail {

/// Into how many tasks to cut `units` units that together cost `work`.
QKERN_NOINLINE inline int task_count(const Executor* executor, Index units, Index work) {
  if (executor == nullptr) return 1;
  const Index worthwhile = std::min(units, work / executor->least_task_work());
  return static_cast<int>(std::max<Index>(std::min<Index>(executor->concurrency(), worthwhile), 1));
}

/// A borrowed `visit(task, first, end)`, so that the code which cuts work is compiled once.
struct ShareVisitor {
  template <class Visit>
  ShareVisitor(const Visit& visit)
      : call([](const void* erased, int task, Index first, Index end) {
          (*static_cast<const Visit*>(erased))(task, first, end);
        }),
        borrowed(&visit) {}

  void (*call)(const void* erased, int task, Index first, Index end);
  const void* borrowed;
};

/// Calls `visit(task, first, end)` for each of `tasks` even shares of `count` items, cut at multiples of `multiple`.
QKERN_NOINLINE inline void run_tasks(Executor* executor, int tasks, Index count, ShareVisitor visit,
                                     Index multiple = 1) {
  if (tasks == 1) return visit.call(visit.borrowed, 0, 0, count);
  const Index units = (count + multiple - 1) / multiple;
  const auto start = [&](int task) { return (units / tasks * task + std::min<Index>(task, units % tasks)) * multiple; };
  const auto job = [&](int task) { visit.call(visit.borrowed, task, start(task), std::min(start(task + 1), count)); };
  executor->run(tasks, {[](const void* erased, int task) { (*static_cast<decltype(&job)>(erased))(task); }, &job});
}

/// Calls `visit(first, end)` for shares of `count` items that together cost `work`, cut at multiples of `multiple`.
template <class Visit>
void for_each_share(Executor* executor, Index count, Index multiple, Index work, const Visit& visit) {
  const int tasks = executor != nullptr ? task_count(executor, (count + multiple - 1) / multiple, work) : 1;
  run_tasks(executor, tasks, count, [&](int /*task*/, Index first, Index end) { visit(first, end); }, multiple);
}

/// The executor, if tasks that write `out` from multiples of `step` positions cannot share a byte. Otherwise null.
QKERN_NOINLINE inline Executor* if_bytes_divide(Executor* executor, const Tensor<std::byte>& out, Index step) {
  if (executor == nullptr || !out.type.is_packed()) return executor;
  return step * out.type.bits % 8 == 0 && Layout(out.info).is_dense() ? executor : nullptr;
}

/// Calls `visit(first, end)` for shares of the positions of `out`, each of which costs `cost` to compute.
template <class Visit>
void share_positions(Executor* executor, const Tensor<std::byte>& out, Index cost, const Visit& visit) {
  const Index count = out.info.element_count();
  for_each_share(if_bytes_divide(executor, out, tile_length), count, tile_length, count * cost, visit);
}

}  // namespace qkern::inline QKERN_ISA::detail
