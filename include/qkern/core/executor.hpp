#pragma once

#include <qkern/core/abi.hpp>
#include <qkern/core/dims.hpp>

namespace qkern {

/// Lends threads to kernels and plans, through `Context::executor`. qkern starts none of its own.
class Executor {
 public:
  /// One of several independent pieces of a job. It never throws.
  struct Task {
    void (*function)(const void* job, int index);  ///< Does piece `index`.
    const void* job;                               ///< Its first argument.

    /// Does piece `index`.
    void operator()(int index) const { function(job, index); }
  };

  /// About what it costs to wake a sleeping thread, in elements of a simple kernel.
  static constexpr Index default_task_work = Index{1} << 18;

  /// How many tasks can usefully run at once, counting the calling thread. It must not change while a plan uses it.
  [[nodiscard]] virtual int concurrency() const noexcept = 0;

  /// Calls `task(i)` once for each i from 0 to `count - 1`, on any threads, and returns when all have returned.
  /// `count` is at most `concurrency()`. Several threads may call this at once.
  virtual void run(int count, Task task) noexcept = 0;

  /// The least work that is worth a task, in elements of a simple kernel. Less than twice this is not split.
  [[nodiscard]] QKERN_ISA_TAG Index least_task_work() const noexcept { return least_task_work_; }

 protected:
  Executor() = default;
  /// Threads that spin while they wait can take smaller tasks than the default.
  QKERN_ISA_TAG explicit Executor(Index task_work) noexcept : least_task_work_(task_work > 1 ? task_work : 1) {}
  ~Executor() = default;

 private:
  Index least_task_work_ = default_task_work;
};

}  // namespace qkern
