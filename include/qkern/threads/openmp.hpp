// Opt-in: needs OpenMP. Clang rejects GCC's omp.h, so with clang install LLVM's (libomp-dev on Debian).
#pragma once

#include <qkern/core/hide_macros.inl>

#if !defined(_OPENMP)
#error "qkern: <qkern/threads/openmp.hpp> needs OpenMP. Build with -fopenmp, or link CMake's OpenMP::OpenMP_CXX."
#else

#include <qkern/core/executor.hpp>

#include <omp.h>

namespace qkern::inline QKERN_ISA {

/// Runs tasks in an OpenMP parallel region.
class OpenMpExecutor final : public Executor {
 public:
  /// Uses at most `threads` threads, counting the caller's. `task_work` is what `least_task_work()` returns.
  explicit OpenMpExecutor(int threads = omp_get_max_threads(), Index task_work = default_task_work) noexcept
      : Executor(task_work), threads_(threads > 1 ? threads : 1) {}

  /// The number given at construction.
  [[nodiscard]] int concurrency() const noexcept override { return threads_; }

  /// If OpenMP grants fewer threads, as it may inside another parallel region, each runs several tasks.
  void run(int count, Task task) noexcept override {
    // A team of one size for every count, since libgomp ends the threads that a smaller team leaves out.
#pragma omp parallel for num_threads(threads_) schedule(static, 1)
    for (int i = 0; i < count; ++i) task(i);
  }

 private:
  int threads_;
};

}  // namespace qkern::inline QKERN_ISA

#endif

#include <qkern/core/restore_macros.inl>
