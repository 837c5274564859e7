// Cuts work into tasks for an executor. No cut may change a result, and no two tasks may write the same byte.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/executor.hpp>
#include <qkern/core/float_mode.hpp>
#include <qkern/engine/layout.hpp>
#include <qkern/engine/tensor.hpp>
#include <qkern/engine/tile.hpp>
#include <qkern/simd/targets.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

inline constexpr int most_tasks = 64;

/// Into how many tasks to cut `units` units that together cost `work`.
QKERN_NOINLINE inline int task_count(const Executor* executor, Index units, Index work) {
  if (executor == nullptr) return 1;
  const Index worthwhile = lesser(lesser(units, most_tasks), work / executor->least_task_work());
  return static_cast<int>(larger(lesser(executor->concurrency(), worthwhile), 1));
}

/// A borrowed `visit(first, end)` or `visit(task, first, end)`, so that the code which cuts work is compiled once.
struct ShareVisitor {
  template <class Visit>
  ShareVisitor(const Visit& visit) : call(&call_as<Visit>), borrowed(&visit) {}

  template <class Visit>
  static void call_as(const void* erased, [[maybe_unused]] int task, Index first, Index end) {
    if constexpr (std::is_invocable_v<Visit, Index, Index>) {
      (*static_cast<const Visit*>(erased))(first, end);
    } else {
      (*static_cast<const Visit*>(erased))(task, first, end);
    }
  }

  void (*call)(const void* erased, int task, Index first, Index end);
  const void* borrowed;
};

/// Items in even shares, one for each task. A thread may wake late, or run on a slower core, so a task that has done
/// its own share takes over the parts of others that are not yet begun.
class Shares {
 public:
  Shares(int tasks, Index count, Index multiple, ShareVisitor visit)
      : tasks_(tasks), count_(count), multiple_(multiple), units_((count + multiple - 1) / multiple), visit_(visit) {}

  void run(int task) const {
    const DefaultFloatMode mode;
    run_part(task, task, 0);
    for (int k = 0; k < tasks_; ++k) {
      const int share = (task + k) % tasks_;
      const auto take_part = [&] { return QKERN_ATOMIC_INCREMENT(taken_[to_size(share)]); };
      for (std::size_t part = take_part(); part + 1 < cuts.size(); part = take_part()) run_part(task, share, part);
    }
  }

 private:
  /// In sixteenths of a share. Each part costs a kernel's set-up, so they are few, and only the last are small.
  static constexpr std::array<Index, 5> cuts = {0, 8, 12, 14, 16};

  [[nodiscard]] Index first_unit(int share) const { return units_ / tasks_ * share + lesser(share, units_ % tasks_); }

  void run_part(int task, int share, std::size_t part) const {
    const Index start = first_unit(share);
    const Index length = first_unit(share + 1) - start;
    const auto item_at = [&](Index cut) {
      return lesser((start + length - length * (cuts.back() - cut) / cuts.back()) * multiple_, count_);
    };
    const Index first = item_at(cuts[part]);
    const Index end = item_at(cuts[part + 1]);
    if (first < end) visit_.call(visit_.borrowed, task, first, end);
  }

  int tasks_;
  Index count_;
  Index multiple_;
  Index units_;
  ShareVisitor visit_;
  mutable std::array<std::size_t, most_tasks> taken_{};  // Of each share's parts, after its first.
};

/// Calls `visit(task, first, end)` for ranges that cover `count` items, and are cut at multiples of `multiple`.
/// Each of the `tasks` tasks gets any number of them, one after the other.
QKERN_NOINLINE inline void run_tasks(Executor* executor, int tasks, Index count, ShareVisitor visit,
                                     Index multiple = 1) {
  // The reference alone is never split, so a build for a microcontroller needs no atomic operations.
  if (SimdTargets::empty || tasks == 1) return visit.call(visit.borrowed, 0, 0, count);
  const Shares shares(tasks, count, multiple, visit);
  executor->run(tasks, {[](const void* erased, int task) { static_cast<const Shares*>(erased)->run(task); }, &shares});
}

/// Calls `visit(first, end)` for shares of `count` items that together cost `work`, cut at multiples of `multiple`.
QKERN_NOINLINE inline void for_each_share(Executor* executor, Index count, Index multiple, Index work,
                                          ShareVisitor visit) {
  const int tasks = executor != nullptr ? task_count(executor, (count + multiple - 1) / multiple, work) : 1;
  run_tasks(executor, tasks, count, visit, multiple);
}

/// The executor, if tasks that write `out` from multiples of `stride` positions cannot share a byte. Otherwise null.
QKERN_NOINLINE inline Executor* if_bytes_divide(Executor* executor, const Tensor<std::byte>& out, Index stride) {
  if (executor == nullptr || !out.type.is_packed()) return executor;
  return stride * out.type.bits % 8 == 0 && Layout(out.info).is_dense() ? executor : nullptr;
}

/// Calls `visit(first, end)` for shares of the positions of `out`, each of which costs `cost` to compute.
QKERN_NOINLINE inline void share_positions(Executor* executor, const Tensor<std::byte>& out, Index cost,
                                           ShareVisitor visit) {
  const Index count = out.info.element_count();
  for_each_share(if_bytes_divide(executor, out, tile_length), count, tile_length, count * cost, visit);
}

}  // namespace qkern::inline QKERN_ISA::detail
