#include "options.hpp"
#include "timing.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <thread>

#if defined(__linux__)
#include <sched.h>
#endif
#if defined(QKERN_HAS_EIGEN)
#include <qkern/threads/eigen.hpp>
#endif
#if defined(_OPENMP)
#include <qkern/threads/openmp.hpp>
#endif

namespace qkern::bench {
namespace {

/// Gives each of an executor's threads a CPU of its own. A virtual machine's scheduler often wakes a worker on the
/// caller's CPU, and the figures would then be about the scheduler.
void pin_threads([[maybe_unused]] Executor& executor) {
#if defined(__linux__)
  static const std::vector<std::size_t> cpus = [] {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::vector<std::size_t> list;
    for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) list.push_back(cpu);
    }
    return list;
  }();
  if (cpus.empty()) return;
  std::atomic<int> pinned = 0;
  const auto pin = [&](int task) {
    cpu_set_t one{};
    CPU_SET(cpus[static_cast<std::size_t>(task) % cpus.size()], &one);
    sched_setaffinity(0, sizeof one, &one);
    // Waiting for the others keeps this thread from taking a second task.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    for (++pinned; pinned < executor.concurrency() && std::chrono::steady_clock::now() < deadline;) {
      std::this_thread::yield();
    }
  };
  executor.run(executor.concurrency(), {[](const void* job, int i) { (*static_cast<decltype(&pin)>(job))(i); }, &pin});
#endif
}

/// Notes whether a call used an executor.
class Watched final : public Executor {
 public:
  explicit Watched(Executor& executor) : Executor(executor.least_task_work()), executor_(executor) {}

  [[nodiscard]] int concurrency() const noexcept override { return executor_.concurrency(); }
  void run(int count, Task task) noexcept override {
    was_used_ = true;
    executor_.run(count, task);
  }
  [[nodiscard]] bool was_used() const { return was_used_; }

 private:
  Executor& executor_;
  bool was_used_ = false;
};

/// A workload's least times so far: on one thread, and then on the executor's.
struct Times {
  std::array<double, 2> busy = {1e9, 1e9};
  std::array<double, 2> rested = {1e9, 1e9};
  bool is_split = false;
};

void time_threads(Times& times, const Problem& problem, Executor& executor) {
  Watched watched(executor);
  const std::vector<Run> runs = {prepare_qkern(problem), prepare_threaded(problem, watched)};
  if (output_of(problem, runs[0]) != output_of(problem, runs[1])) {
    throw std::runtime_error(problem.name() + " gives other bytes on several threads");
  }
  const int rounds = problem.traffic() > (1 << 24) ? 3 : 9;
  const std::vector<double> busy = busy_seconds(runs, rounds, std::chrono::milliseconds(1));
  const std::vector<double> rested = rested_seconds(runs, rounds, std::chrono::milliseconds(1));
  for (std::size_t i = 0; i < 2; ++i) {
    times.busy[i] = std::min(times.busy[i], busy[i]);
    times.rested[i] = std::min(times.rested[i], rested[i]);
  }
  times.is_split = watched.was_used();
}

/// Adds the speed-ups of back-to-back calls, and of calls that find the workers idle.
[[maybe_unused]] void add_columns(Table& table, const std::vector<Workload>& list, Target target,
                                  const std::string& pool, Executor& executor) {
  pin_threads(executor);
  std::vector<Times> all_times(list.size());
  for (int pass = 0; pass < 10; ++pass) {  // On a shared machine, one of the CPUs can be slow for seconds.
    for (std::size_t i = 0; i < list.size(); ++i) time_threads(all_times[i], {list[i], target}, executor);
  }
  table[0].insert(table[0].end(), {pool + ", busy", pool + ", rested"});
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto& [busy, rested, is_split] = all_times[i];
    std::vector<std::string>& row = table[i + 1];
    if (row.empty()) row = {list[i].name, figure(busy[0] * 1e6), is_split ? "yes" : "no"};
    row.insert(row.end(), {figure(busy[0] / busy[1]), figure(rested[0] / rested[1])});
  }
}

}  // namespace

void compare_threads(const std::vector<Workload>& list, const Options& options) {
  Table table(list.size() + 1);
  table[0] = {"Workload", "us on one", "Split"};

  // One pool after the other, since the idle threads of either spin for a while.
#if defined(QKERN_HAS_EIGEN)
  {
    Eigen::ThreadPool pool(options.threads - 1);
    EigenExecutor eigen(pool, options.task_work);
    add_columns(table, list, options.target, "Eigen", eigen);
  }
#endif
#if defined(_OPENMP)
  OpenMpExecutor openmp(options.threads, options.task_work);
  add_columns(table, list, options.target, "OpenMP", openmp);
#endif
  if (table[1].empty()) throw std::runtime_error("--threads needs Eigen or OpenMP, and this build has neither");

  std::printf("The speed of %d threads as a multiple of one's. Busy: back to back. Rested: after a pause of 1 ms.\n\n",
              options.threads);
  print(table, options.style);
}

}  // namespace qkern::bench
