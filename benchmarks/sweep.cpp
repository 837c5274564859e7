#include "options.hpp"
#include "timing.hpp"
#include "variations.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

namespace qkern::bench {
namespace {

constexpr double cliff_factor = 2;

/// The reference is too slow to check much larger cases.
constexpr Index checked_elements = 150'000;

struct Cost {
  const Variation* variation;
  double seconds;
  double memcpy_seconds;

  [[nodiscard]] double elements() const { return static_cast<double>(variation->workload.out.element_count()); }
  [[nodiscard]] double per_element() const { return seconds / elements(); }
};

/// Two neighbours, and how many times as long the slower takes as the faster's speed predicts.
struct Step {
  Cost slow;
  Cost fast;
  double factor;
};

class Sweep {
 public:
  /// `smallest` shows what a call costs before it does any work.
  Sweep(const Workload& smallest, Target target) : smallest_(smallest, target), bare_call_(prepare_qkern(smallest_)) {}

  Step compare(const Variation& a, const Variation& b) {
    const std::array problems = {Problem(a.workload, smallest_.target()), Problem(b.workload, smallest_.target())};
    const std::vector<Run> runs = {checked_run(a, problems[0]), checked_run(b, problems[1]),
                                   prepare_memcpy(problems[0]), prepare_memcpy(problems[1]), bare_call_};
    const bool is_large = problems[0].traffic() > (1 << 23);
    const auto measure = [&](int rounds) {
      const std::vector<double> seconds = busy_seconds(runs, rounds, std::chrono::microseconds(100));
      return step_between({&a, seconds[0], seconds[2]}, {&b, seconds[1], seconds[3]}, seconds[4]);
    };
    const Step first = measure(is_large ? 1 : 3);
    return first.factor < 0.8 * cliff_factor ? first : measure(is_large ? 4 : 12);  // Noise makes false cliffs.
  }

 private:
  Run checked_run(const Variation& variation, const Problem& problem) {
    Run run = prepare_qkern(problem);
    if (problem.out().element_count() <= checked_elements && checked_.insert(variation.label).second) {
      check_output(problem, run, output_of(problem, reference.prepare(problem)), Check::Exact, variation.label);
    }
    return run;
  }

  /// Two causes are physical, and are allowed for: the cost of a call, and the time that memcpy loses as well.
  static Step step_between(Cost slow, Cost fast, double call_seconds) {
    if (slow.per_element() < fast.per_element()) std::swap(slow, fast);
    const double growth = slow.elements() / fast.elements();
    const double slower_memory = std::max(slow.memcpy_seconds - fast.memcpy_seconds * growth, 0.0);
    const double predicted = fast.seconds * growth + slower_memory;
    return {slow, fast, (slow.seconds - std::min(call_seconds, fast.seconds)) / predicted};
  }

  Problem smallest_;
  Run bare_call_;
  std::set<std::string> checked_;
};

}  // namespace

void find_cliffs(const std::vector<Workload>& list, const Options& options) {
  Table cliffs = {{"Workload", "Case", "ns per element", "Neighbour", "ns per element", "Unexplained"}};
  int steps = 0;
  for (const Workload& workload : list) {
    Sweep sweep(shrunk(workload, 16), options.target);
    for (const Series& series : variations_of(workload, options.most_elements)) {
      for (std::size_t i = 1; i < series.size(); ++i, ++steps) {
        const auto [slow, fast, factor] = sweep.compare(series[i - 1], series[i]);
        if (factor < cliff_factor) continue;
        cliffs.push_back({workload.name, slow.variation->label, fixed(slow.per_element() * 1e9, 3),
                          fast.variation->label, fixed(fast.per_element() * 1e9, 3), fixed(factor, 1) + "x"});
      }
    }
  }
  std::printf("%zu cliffs between %d pairs of neighbouring cases, on the %s target.\n\n", cliffs.size() - 1, steps,
              target_name(options.target));
  if (cliffs.size() > 1) print(cliffs, options.style);
}

}  // namespace qkern::bench
