#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/executor.hpp>

#include <algorithm>

namespace qkern::inline QKERN_ISA::detail {

/// The least work, in elements of a simple kernel, that is worth waking a thread for.
inline constexpr Index least_task_work = Index{1} << 18;

/// Into how many tasks to cut `units` units that together cost `work`.
inline int task_count(const Executor* executor, Index units, Index work) {
  if (executor == nullptr) return 1;
  return static_cast<int>(
      std::max<Index>(std::min({Index{executor->concurrency()}, units, work / least_task_work}), 1));
}

/// Calls `visit(task, first, end)` for each of `tasks` even shares of `units`.
template <class Visit>
void run_tasks(Executor* executor, int tasks, Index units, const Visit& visit) {
  if (tasks == 1) return visit(0, Index{0}, units);
  const auto start = [&](int task) { return units / tasks * task + std::min<Index>(task, units % tasks); };
  const auto job = [&](int task) { visit(task, start(task), start(task + 1)); };
  executor->run(tasks, {[](const void* erased, int task) { (*static_cast<decltype(&job)>(erased))(task); }, &job});
}

}  // namespace qkern::inline QKERN_ISA::detail
