// Opt-in: needs Eigen on the include path.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/executor.hpp>

#include <unsupported/Eigen/CXX11/ThreadPool>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

namespace qkern::inline QKERN_ISA {

/// Runs tasks on the calling thread and on a borrowed Eigen pool, which must outlive it and must not be cancelled.
/// The caller takes any task that no worker has started, so a call never waits for a sleeping or busy pool.
class EigenExecutor final : public Executor {
 public:
  /// `task_work` is what `least_task_work()` returns.
  explicit EigenExecutor(Eigen::ThreadPoolInterface& pool, Index task_work = default_task_work) noexcept
      : Executor(task_work), pool_(&pool) {}

  /// Waits until the pool has reached all that this executor put in its queues.
  ~EigenExecutor() {
    for (const Job& job : jobs_) await_zero(job.holders);
  }

  /// The pool's threads, and the caller's.
  [[nodiscard]] int concurrency() const noexcept override { return pool_->NumThreads() + 1; }

  /// Called from one of the pool's own threads, it runs every task there.
  void run(int count, Task task) noexcept override {
    Job* const job = count > 1 && pool_->CurrentThreadId() < 0 ? free_job(count) : nullptr;
    if (job == nullptr) {
      for (int i = 0; i < count; ++i) task(i);
      return;
    }
    job->task = task;
    job->count = count;
    job->next = 1;
    job->unfinished = count - 1;
    for (int i = 1; i < count; ++i) {
      pool_->Schedule([job] {  // One word, which std::function holds without allocating.
        take_tasks(*job);
        --job->holders;
      });
    }
    task(0);
    take_tasks(*job);
    await_zero(job->unfinished);
    --job->holders;
  }

 private:
  /// It lives here and not on the caller's stack, since a worker may come to it after the call has returned.
  struct Job {
    std::atomic<int> holders;  // The caller, and the workers that were asked. At zero it can be used again.
    std::atomic<int> next;
    std::atomic<int> unfinished;
    int count;
    Task task;
  };

  /// Null if all are held. Then the pool is far behind, and would be of no help.
  Job* free_job(int holders) noexcept {
    for (Job& job : jobs_) {
      int none = 0;
      if (job.holders.compare_exchange_strong(none, holders)) return &job;
    }
    return nullptr;
  }

  static void take_tasks(Job& job) noexcept {
    for (int i = job.next++; i < job.count; i = job.next++) {
      job.task(i);
      --job.unfinished;
    }
  }

  /// Tasks end at about the same time, and a sleep can cost more than a task. So it sleeps only in a long wait.
  static void await_zero(const std::atomic<int>& counter) noexcept {
    for (int turn = 0; turn < 1000 && counter != 0; ++turn) std::this_thread::yield();
    while (counter != 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

  Eigen::ThreadPoolInterface* pool_;
  std::array<Job, 32> jobs_{};
};

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
