#include "guards.hpp"
#include "options.hpp"
#include "setup.hpp"
#include "timing.hpp"

#include <array>
#include <cstdio>

namespace qkern::bench {
namespace {

Run checked_run(const Contender& contender, const Problem& problem) {
  Run run = contender.prepare(problem);
  check_output(problem, run, output_of(problem, reference.prepare(problem)), contender.check, contender.name);
  return run;
}

/// Nanoseconds per output element: of the varied call, and of the plain one.
std::array<double, 2> costs_of(const Guard& guard, Target target) {
  const Problem varied(guard.varied.workload, target);
  const Problem plain(guard.plain.workload, target);
  const std::vector<Run> runs = {checked_run(guard.varied, varied), checked_run(guard.plain, plain)};
  const std::vector<double> seconds = busy_seconds(runs, 25, std::chrono::milliseconds(1));
  return {seconds[0] * 1e9 / static_cast<double>(varied.out().element_count()),
          seconds[1] * 1e9 / static_cast<double>(plain.out().element_count())};
}

}  // namespace

bool check_limits(const std::vector<Guard>& list, const Options& options) {
  Table table = {{"Case", "ns per element", "Plain call", "ns per element", "Ratio", "Limit", "Within"}};
  std::size_t within = 0;
  for (const Guard& guard : list) {
    const auto [varied, plain] = costs_of(guard, options.target);
    const bool is_within = varied <= guard.limit * plain;
    within += is_within ? 1 : 0;
    table.push_back({guard.varied.name, fixed(varied, 3), guard.plain.name, fixed(plain, 3), figure(varied / plain),
                     fixed(guard.limit, 1), is_within ? "yes" : "NO"});
  }
  std::printf("%s\n\n", describe_machine(options.target).c_str());
  print(table, options.style);
  std::printf("\n%zu of %zu guarded cases are within their limits.\n", within, list.size());
  return within == list.size();
}

}  // namespace qkern::bench
