#pragma once

#include <qkern/core/context.hpp>
#include <qkern/core/executor.hpp>

#include "table.hpp"
#include "workloads.hpp"

#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace qkern::bench {

/// The command line of benchmarks/run.
struct Options {
  bool sweeps = false;
  Target target = Target::Auto;
  int threads = 1;
  Index task_work = Executor::default_task_work;
  std::string filter;
  Index most_elements = std::numeric_limits<Index>::max();
  Style style = Style::Text;
  std::string chart_file;
  std::vector<std::string> benchmark_flags;

  /// The workloads that the filter picks, shrunk to `most_elements`.
  [[nodiscard]] std::vector<Workload> chosen() const {
    std::vector<Workload> list;
    for (const Workload& workload : workloads()) {
      if (workload.name.find(filter) != std::string::npos) list.push_back(shrunk(workload, most_elements));
    }
    if (list.empty()) throw std::runtime_error("no workload's name holds \"" + filter + '"');
    return list;
  }
};

// What the program can do. Each throws if an output is wrong.

/// Times every implementation of each workload, with Google Benchmark.
void compare_with_peers(const Options& options);

/// Times variations of each workload, and prints those that are twice as slow as a neighbour.
void find_cliffs(const Options& options);

/// Times each workload on one thread and on `options.threads`.
void compare_threads(const Options& options);

}  // namespace qkern::bench
