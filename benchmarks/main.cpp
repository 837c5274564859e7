#include <qkern/formats/names.hpp>

#include "implementation.hpp"
#include "options.hpp"

#include <charconv>
#include <cstdio>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace qkern::bench {
namespace {

constexpr const char* usage = R"(usage: benchmarks/run [options]
Times each workload beside its peers, and prints qkern's speed as a multiple of each one's.

  --filter TEXT       Only the workloads and guarded cases whose names hold TEXT.
  --target NAME       Run qkern on this target, such as avx2. The peers still pick their own code.
  --most-elements N   Shrink larger workloads to N elements.
  --markdown          Print the table as Markdown.
  --chart FILE.svg    Draw a chart too.
  --out FILE.json     Write Google Benchmark's results too.
  --benchmark_*       Any of Google Benchmark's flags.

  --guards            Instead, time each guarded case beside its plain call. The status is 1 if one is over its limit.
  --sweep             As --guards. Then time variations of each workload, and print the cliffs.
  --threads N         Instead, time N threads against one.
  --task-work N       With --threads: the executors' least_task_work().
)";

template <class Integer>
Integer at_least(Integer least, const std::string& flag, const std::string& text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || *end != '\0' || value < least) {
    throw std::runtime_error(flag + " needs a whole number of at least " + std::to_string(least));
  }
  return value;
}

Target target_named(const std::string& text) {
  const std::optional<Target> target = parse_target(text);
  if (!target) {
    std::string names = name(Target::Auto);
    for (const Target each : all_targets) names.append(", ").append(name(each));
    throw std::runtime_error("--target needs one of " + names);
  }
  target_name(*target);  // So that a target that cannot run here fails now.
  return *target;
}

Options parse(std::span<char*> arguments) {
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string argument = *next++;
    const std::string flag = argument.substr(0, argument.find('='));
    const auto value = [&]() -> std::string {
      if (flag != argument) return argument.substr(flag.size() + 1);
      if (next == arguments.end()) throw std::runtime_error(flag + " needs a value");
      return *next++;
    };
    if (flag == "--filter") {
      options.filter = value();
    } else if (flag == "--target") {
      options.target = target_named(value());
    } else if (flag == "--most-elements") {
      options.most_elements = at_least(Index{16}, flag, value());
    } else if (argument == "--markdown") {
      options.style = Style::Markdown;
    } else if (flag == "--chart") {
      options.chart_file = value();
    } else if (flag == "--out") {
      options.benchmark_flags.push_back("--benchmark_out=" + value());
    } else if (flag.starts_with("--benchmark_")) {
      options.benchmark_flags.push_back(argument);
    } else if (argument == "--guards") {
      options.checks_guards = true;
    } else if (argument == "--sweep") {
      options.checks_guards = options.sweeps = true;
    } else if (flag == "--threads") {
      options.threads = at_least(2, flag, value());
    } else if (flag == "--task-work") {
      options.task_work = at_least(Index{1}, flag, value());
    } else {
      throw std::runtime_error("unknown argument " + argument + ". See --help");
    }
  }
  const bool compares_peers = !options.chart_file.empty() || !options.benchmark_flags.empty();
  if (int{options.checks_guards} + int{options.threads > 1} + int{compares_peers} > 1) {
    throw std::runtime_error("choose one: --guards or --sweep; --threads; or --chart, --out and --benchmark_*");
  }
  return options;
}

/// Returns whether no guarded case is over its limit.
bool carry_out(const Options& options) {
  const bool times_workloads = options.sweeps || !options.checks_guards;
  const auto list = times_workloads ? options.chosen_workloads() : std::vector<Workload>{};
  const auto guarded = options.checks_guards ? options.chosen_guards() : std::vector<Guard>{};
  if (list.empty() && guarded.empty()) throw std::runtime_error("no name holds \"" + options.filter + '"');

  const bool is_within_limits = guarded.empty() || check_limits(guarded, options);
  if (!list.empty()) {
    if (!guarded.empty()) std::puts("");
    (options.sweeps ? find_cliffs : options.threads > 1 ? compare_threads : compare_with_peers)(list, options);
  }
  return is_within_limits;
}

}  // namespace
}  // namespace qkern::bench

int main(int argc, char** argv) try {
  using namespace qkern::bench;
  const std::span arguments(argv + 1, argv + argc);
  for (const std::string argument : arguments) {
    if (argument != "--help" && argument != "-h") continue;
    std::fputs(usage, stdout);
    return 0;
  }
  return carry_out(parse(arguments)) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
