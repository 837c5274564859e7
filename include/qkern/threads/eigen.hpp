// Opt-in: needs Eigen on the include path.
#pragma once

#include <qkern/core/executor.hpp>

#include <unsupported/Eigen/CXX11/ThreadPool>

namespace qkern::inline QKERN_ISA {

/// Runs tasks on the calling thread and on a borrowed Eigen pool, which must outlive it and must not be cancelled.
class EigenExecutor final : public Executor {
 public:
  /// `task_work` is what `least_task_work()` returns.
  explicit EigenExecutor(Eigen::ThreadPoolInterface& pool, Index task_work = default_task_work) noexcept
      : Executor(task_work), pool_(&pool) {}

  /// The pool's threads, and the caller's.
  [[nodiscard]] int concurrency() const noexcept override { return pool_->NumThreads() + 1; }

  /// Called from one of the pool's own threads, it runs every task there.
  void run(int count, Task task) noexcept override {
    if (count <= 1 || pool_->CurrentThreadId() >= 0) {  // If all its threads waited for the pool, none would work.
      for (int i = 0; i < count; ++i) task(i);
      return;
    }
    Job job{task, Eigen::Barrier(static_cast<unsigned>(count - 1))};
    for (int i = 1; i < count; ++i) {
      pool_->Schedule([&job, i] {  // Two words, which std::function holds without allocating.
        job.task(i);
        job.done.Notify();
      });
    }
    task(0);
    job.done.Wait();
  }

 private:
  struct Job {
    Task task;
    Eigen::Barrier done;
  };

  Eigen::ThreadPoolInterface* pool_;
};

}  // namespace qkern::inline QKERN_ISA
