// qkern_speedups TEXT...: checks and times each workload whose name holds any TEXT, on the fastest target and on the
// reference. It needs no other library, so it builds for WebAssembly.
#include "timing.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>

namespace qkern::bench {
namespace {

void report(const Workload& workload) {
  const Problem problem(workload, Target::Auto);
  const Run scalar = reference.prepare(problem);
  const Run fastest = prepare_qkern(problem);
  check_output(problem, fastest, output_of(problem, scalar), Check::Exact, target_name(Target::Auto));

  constexpr std::chrono::milliseconds turn(10);
  const double slow = busy_seconds({scalar}, 2, turn)[0];  // One call can take seconds.
  const double fast = busy_seconds({fastest}, 20, turn)[0];
  std::printf("| %-24s | %12.1f | %12.1f | %7.1fx |\n", workload.name.c_str(), 1e6 * slow, 1e6 * fast, slow / fast);
}

}  // namespace
}  // namespace qkern::bench

int main(int argc, char** argv) try {
  using namespace qkern::bench;
  const std::span<char* const> texts(argv + 1, argv + argc);
  const auto is_wanted = [&](const Workload& workload) {
    return std::any_of(texts.begin(), texts.end(),
                       [&](const char* text) { return workload.name.find(text) != std::string::npos; });
  };
  if (std::none_of(workloads().begin(), workloads().end(), is_wanted)) {
    std::fputs("usage: qkern_speedups TEXT..., where a TEXT is part of a workload's name\n", stderr);
    return 2;
  }

  std::printf("| %-24s | reference µs | %9s µs | speed-up |\n|---|--:|--:|--:|\n", "workload",
              target_name(qkern::Target::Auto));
  for (const Workload& workload : workloads()) {
    if (is_wanted(workload)) report(workload);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return EXIT_FAILURE;
}
