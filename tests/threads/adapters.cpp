// Real threads, through Eigen's pool and, when it is built with -fopenmp, through OpenMP. .ci/checks/threads runs it.
#include <qkern/threads/eigen.hpp>
#if defined(_OPENMP)
#include <qkern/threads/openmp.hpp>
#endif

#include "allocations.hpp"
#include "threads/cases.hpp"

#include <atomic>
#include <chrono>
#include <set>
#include <thread>

namespace qkern::test {
namespace {

/// The thread that ran each task. It stays the default id for a task that did not run exactly once.
std::vector<std::thread::id> threads_of(Executor& executor, int count) {
  std::vector<std::thread::id> ids(static_cast<std::size_t>(count));
  const auto note = [&](int task) {
    std::thread::id& id = ids[static_cast<std::size_t>(task)];
    id = id == std::thread::id{} ? std::this_thread::get_id() : std::thread::id{};
  };
  executor.run(count, {[](const void* job, int task) { (*static_cast<decltype(&note)>(job))(task); }, &note});
  return ids;
}

bool runs_each_task(Executor& executor, int count) {
  return std::ranges::count(threads_of(executor, count), std::thread::id{}) == 0;
}

/// Holds each task until all have started, so that no thread can run two. Otherwise the caller might run them all.
class SideBySide final : public Executor {
 public:
  explicit SideBySide(Executor& executor) : Executor(executor.least_task_work()), executor_(executor) {}

  [[nodiscard]] int concurrency() const noexcept override { return executor_.concurrency(); }

  void run(int count, Task task) noexcept override {
    std::atomic<int> started = 0;
    const auto held = [&](int index) {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
      for (++started; started < count && std::chrono::steady_clock::now() < deadline;) std::this_thread::yield();
      task(index);
    };
    executor_.run(count, {[](const void* job, int index) { (*static_cast<decltype(&held)>(job))(index); }, &held});
  }

 private:
  Executor& executor_;
};

bool uses_every_thread(Executor& executor) {
  SideBySide side_by_side(executor);
  const std::vector<std::thread::id> ids = threads_of(side_by_side, executor.concurrency());
  const std::set distinct(ids.begin(), ids.end());
  return distinct.size() == ids.size() && distinct.contains(std::this_thread::get_id()) && !distinct.contains({});
}

void require_contract(Executor& executor) {
  REQUIRE_EQ(executor.concurrency(), 4);
  CHECK(uses_every_thread(executor));
  for (int count = 0; count <= 4; ++count) CHECK(runs_each_task(executor, count));

  std::atomic<int> completed = 0;
  {
    std::array<std::jthread, 3> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int i = 0; i < 20; ++i) completed += runs_each_task(executor, 4) ? 1 : 0;
      });
    }
  }
  CHECK_EQ(completed.load(), 60);
}

void require_same_bytes(Executor& adapter) {
  SideBySide executor(adapter);
  for (const split::Case& kind : split::cases) {
    INFO(std::string(kind.name));
    for_trials(20, [&](Random& random) {
      kind.make(random, [&](Tensor& out, const split::Call& call) {
        Context context = split::simd_context(random);
        const std::string alone = split::written_by(out, call, context);
        context.executor = &executor;
        REQUIRE((split::written_by(out, call, context) == alone));
      });
    });
  }
}

}  // namespace

TEST_CASE("Eigen: each task runs once, one of them on the caller, with several callers at a time") {
  Eigen::ThreadPool pool(3);
  EigenExecutor executor(pool);
  require_contract(executor);
}

TEST_CASE("Eigen: kernels give the same bytes") {
  Eigen::ThreadPool pool(3);
  EigenExecutor executor(pool, 1);
  require_same_bytes(executor);
}

TEST_CASE("Eigen: in place, a task does not read the gaps where another task's elements lie") {
  Eigen::ThreadPool pool(1);
  EigenExecutor adapter(pool, 1);
  SideBySide executor(adapter);
  constexpr Index n = 8192;
  std::vector<std::int8_t> codes(3 * n, 5);
  const auto in = view<DataType::QSymmS8>(codes, {2, n}, {.scale = 0.5f}).with_strides({1, 3});
  const auto out = view<DataType::QSymmS8>(codes, {2, n}, {.scale = 0.25f}).with_strides({1, 3});
  REQUIRE(requantize(in, out, Context{.executor = &executor}).ok());
  CHECK_EQ(std::ranges::count(codes, 10), 2 * n);
}

TEST_CASE("Eigen: all the pool's threads can call it at once") {
  Eigen::ThreadPool pool(2);
  EigenExecutor executor(pool);
  std::atomic<int> arrived = 0;
  std::atomic<int> completed = 0;
  Eigen::Barrier done(2);
  for (int i = 0; i < 2; ++i) {
    pool.Schedule([&] {
      for (++arrived; arrived < 2;) std::this_thread::yield();  // Now no thread is free to take a task.
      completed += runs_each_task(executor, 3) ? 1 : 0;
      done.Notify();
    });
  }
  done.Wait();
  CHECK_EQ(completed.load(), 2);
}

TEST_CASE("Eigen: calls finish while the pool is busy, and the executor outlives what it has queued") {
  Eigen::ThreadPool pool(1);
  Eigen::Notification released;
  pool.Schedule([&] { released.Wait(); });
  {
    EigenExecutor executor(pool);
    for (int i = 0; i < 100; ++i) {  // More calls than the executor has room to queue.
      CHECK_EQ(std::ranges::count(threads_of(executor, 2), std::this_thread::get_id()), 2);
    }
    released.Notify();
  }
  EigenExecutor executor(pool);
  for (int i = 0; i < 100; ++i) REQUIRE(uses_every_thread(executor));
}

TEST_CASE("Eigen: running allocates nothing") {
  Eigen::ThreadPool pool(3);
  EigenExecutor executor(pool);
  const long before = allocations;
  for (int i = 0; i < 100; ++i) executor.run(4, {[](const void* /*job*/, int /*task*/) {}, nullptr});
  CHECK_EQ(allocations - before, 0);
}

#if defined(_OPENMP)
TEST_CASE("OpenMP: each task runs once, one of them on the caller, with several callers at a time") {
  OpenMpExecutor executor(4);
  require_contract(executor);
  CHECK_EQ(OpenMpExecutor().concurrency(), omp_get_max_threads());
}

TEST_CASE("OpenMP: kernels give the same bytes") {
  OpenMpExecutor executor(4, 1);
  require_same_bytes(executor);
}

TEST_CASE("OpenMP: every task runs inside another parallel region too") {
  OpenMpExecutor executor(4);
  std::atomic<int> completed = 0;
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; ++i) completed += runs_each_task(executor, 4) ? 1 : 0;
  CHECK_EQ(completed.load(), 2);
}
#endif

}  // namespace qkern::test
