// What `threads=` becomes.
#pragma once

#include <qkern/core/context.hpp>

#include <exception>
#include <thread>
#include <vector>

namespace qkern::python {

/// A context that starts threads for each job, and joins them before it returns. A pool would save some microseconds,
/// but the child of a fork, such as a data loader's worker, would inherit it without its threads.
class ThreadedContext final : private Executor {
 public:
  /// `threads` counts the caller's. A target that cannot run is refused, and not replaced.
  ThreadedContext(Target target, int threads) : Executor(task_work), target_(target), threads_(threads) {}

  /// What kernels take. It borrows this object, which any number of calls can share.
  Context get() { return {.target = target_, .allow_fallback = false, .executor = threads_ > 1 ? this : nullptr}; }

 private:
  static constexpr Index task_work = 2 * default_task_work;  // Starting a thread costs more than waking one.

  int concurrency() const noexcept override { return threads_; }

  void run(int count, Task task) noexcept override {
    std::vector<std::thread> workers;
    for (int index = 1; index < count; ++index) {
      try {
        workers.emplace_back(task, index);
      } catch (const std::exception&) {
        task(index);  // The system has no more threads to give.
      }
    }
    if (count > 0) task(0);
    for (std::thread& worker : workers) worker.join();
  }

  Target target_;
  int threads_;
};

}  // namespace qkern::python
