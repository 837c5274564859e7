#pragma once

#include <qkern/core/context.hpp>
#include <qkern/core/executor.hpp>

#include "guards.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <limits>
#include <string>
#include <vector>

namespace qkern::bench {

/// The command line of benchmarks/run.
struct Options {
  bool checks_guards = false;
  bool sweeps = false;
  Target target = Target::Auto;
  int threads = 1;
  Index task_work = Executor::default_task_work;
  std::string filter;
  Index most_elements = std::numeric_limits<Index>::max();
  Style style = Style::Text;
  std::string chart_file;
  std::vector<std::string> benchmark_flags;

  [[nodiscard]] bool picks(const std::string& name) const { return name.find(filter) != std::string::npos; }

  /// The workloads that the filter picks, shrunk to `most_elements`.
  [[nodiscard]] std::vector<Workload> chosen_workloads() const {
    std::vector<Workload> list;
    for (const Workload& workload : workloads()) {
      if (picks(workload.name)) list.push_back(shrunk(workload, most_elements));
    }
    return list;
  }

  [[nodiscard]] std::vector<Guard> chosen_guards() const {
    std::vector<Guard> list = guards();
    std::erase_if(list, [&](const Guard& guard) { return !picks(guard.varied.name); });
    return list;
  }
};

// What the program can do. Each throws if an output is wrong.

/// Times every implementation of each workload, with Google Benchmark.
void compare_with_peers(const std::vector<Workload>& list, const Options& options);

/// Times each guarded case beside its plain call, and returns whether all are within their limits.
bool check_limits(const std::vector<Guard>& list, const Options& options);

/// Times variations of each workload, and prints those that are twice as slow as a neighbour.
void find_cliffs(const std::vector<Workload>& list, const Options& options);

/// Times each workload on one thread and on `options.threads`.
void compare_threads(const std::vector<Workload>& list, const Options& options);

}  // namespace qkern::bench
