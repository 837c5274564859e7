#include "timing.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace qkern::bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_per_call(const Run& run, int calls) {
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < calls; ++i) run();
  return std::chrono::duration<double>(Clock::now() - start).count() / calls;
}

void run_afresh(const Problem& problem, const Run& run) {
  std::ranges::fill(problem.out_view().buffer(), std::byte{0x55});
  run();
}

}  // namespace

std::vector<std::byte> output_of(const Problem& problem, const Run& run) {
  run_afresh(problem, run);
  const auto output = problem.out_view().buffer();
  return {output.begin(), output.end()};
}

void check_output(const Problem& problem, const Run& run, std::span<const std::byte> expected, Check check,
                  const std::string& label) {
  run_afresh(problem, run);
  if (check != Check::None && !problem.output_matches(expected, check == Check::Exact)) {
    throw std::runtime_error((problem.name().empty() ? "" : problem.name() + "/") + label + " gives the wrong output");
  }
}

std::vector<double> busy_seconds(const std::vector<Run>& runs, int rounds, std::chrono::microseconds turn) {
  const double batch_seconds = std::chrono::duration<double>(turn).count();
  std::vector<double> least(runs.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const double warming = seconds_per_call(runs[i], 1);
      const double estimate = std::max(std::min(least[i], warming), 1e-8);
      least[i] = std::min(least[i], seconds_per_call(runs[i], 1 + static_cast<int>(batch_seconds / estimate)));
    }
  }
  return least;
}

std::vector<double> rested_seconds(const std::vector<Run>& runs, int rounds, std::chrono::microseconds pause) {
  std::vector<std::vector<double>> samples(runs.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      // The caller stays awake, as it would while it made the input.
      for (const Clock::time_point end = Clock::now() + pause; Clock::now() < end;) continue;
      samples[i].push_back(seconds_per_call(runs[i], 1));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

}  // namespace qkern::bench
