#pragma once

#include <qkern/core/executor.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace qkern::test {

/// Runs tasks last to first, and counts them. No two tasks of a job may change the same byte of `watched`.
class ReversingExecutor final : public Executor {
 public:
  explicit ReversingExecutor(int threads, Index task_work = default_task_work, std::span<const std::byte> watched = {})
      : Executor(task_work), threads_(threads), watched_(watched) {}

  [[nodiscard]] int concurrency() const noexcept override { return threads_; }

  void run(int count, Task task) noexcept override {
    ++runs;
    most_tasks = std::max(most_tasks, count);
    std::vector<std::byte> before(watched_.begin(), watched_.end());
    std::vector<char> has_changed(watched_.size());
    changed_bytes.resize(static_cast<std::size_t>(count));
    for (int i = count - 1; i >= 0; --i) {
      task(i);
      changed_bytes[static_cast<std::size_t>(i)] = note_changes(before.data(), has_changed.data());
    }
  }

  int runs = 0;
  int most_tasks = 0;
  int shared_bytes = 0;
  std::vector<int> changed_bytes;  // By each task of the last job.

 private:
  int note_changes(std::byte* before, char* has_changed) {
    int changes = 0;
    constexpr std::size_t batch = 256;
    const std::byte* now = watched_.data();
    for (std::size_t first = 0; first < watched_.size(); first += batch) {
      const std::size_t n = std::min(batch, watched_.size() - first);
      if (std::memcmp(before + first, now + first, n) == 0) continue;
      for (std::size_t i = first; i < first + n; ++i) {
        if (before[i] == now[i]) continue;
        shared_bytes += has_changed[i];
        has_changed[i] = 1;
        before[i] = now[i];
        ++changes;
      }
    }
    return changes;
  }

  int threads_;
  std::span<const std::byte> watched_;
};

}  // namespace qkern::test
