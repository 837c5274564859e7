#pragma once

#include <qkern/core/abi.hpp>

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

  /// How many tasks can usefully run at once, counting the calling thread. It must not change while a plan uses it.
  [[nodiscard]] virtual int concurrency() const noexcept = 0;

  /// Calls `task(i)` once for each i from 0 to `count - 1`, on any threads, and returns when all have returned.
  /// `count` is at most `concurrency()`. Several threads may call this at once.
  virtual void run(int count, Task task) noexcept = 0;

 protected:
  ~Executor() = default;
};

}  // namespace qkern
