#include <benchmark/benchmark.h>

#include "options.hpp"
#include "results.hpp"
#include "setup.hpp"
#include "timing.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace qkern::bench {
namespace {

/// A workload's data and prepared runs. They are made when first timed, so that a filter skips their cost.
class Fixture {
 public:
  Fixture(const Workload& workload, Target target)
      : problem_(workload, target),
        runs_{{&reference, reference.prepare(problem_)}},
        expected_(output_of(problem_, runs_[&reference])) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }

  const Run& checked_run(const Implementation& implementation) {
    Run& run = runs_[&implementation];
    if (run) return run;
    run = implementation.prepare(problem_);
    check_output(problem_, run, expected_, implementation.check, implementation.name);
    return run;
  }

 private:
  Problem problem_;
  std::map<const Implementation*, Run> runs_;
  std::vector<std::byte> expected_;
};

void register_workload(const Workload& workload, Target target) {
  const auto fixture = std::make_shared<std::unique_ptr<Fixture>>();
  for (const Implementation* implementation : Implementation::all()) {
    if (!implementation->supports(workload.operation, workload.in, workload.out)) continue;
    const bool is_timed_by_itself = implementation->timer == Timer::Own;
    const auto time = [&workload, target, implementation, fixture, is_timed_by_itself](benchmark::State& state) {
      if (*fixture == nullptr) *fixture = std::make_unique<Fixture>(workload, target);
      const Run& run = (*fixture)->checked_run(*implementation);
      if (implementation != &reference) run();  // Other benchmarks have had the cache since the last repetition.
      for ([[maybe_unused]] const auto iteration : state) {
        run();
        benchmark::ClobberMemory();
        if (is_timed_by_itself) state.SetIterationTime(Implementation::own_seconds);
      }
      state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>((*fixture)->problem().traffic()));
    };
    auto* const registered = benchmark::RegisterBenchmark((workload.name + "/" + implementation->name).c_str(), time);
    if (is_timed_by_itself) registered->UseManualTime();
  }
}

/// Keeps each benchmark's fastest repetition, since whatever else a machine does can only slow one down.
class Collector : public benchmark::BenchmarkReporter {
 public:
  /// Passes everything on to `display`, if there is one.
  explicit Collector(benchmark::BenchmarkReporter* display) : display_(display) {}

  bool ReportContext(const Context& context) override {
    if (display_ != nullptr) return display_->ReportContext(context);
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (display_ != nullptr) display_->ReportRuns(runs);
    for (const Run& run : runs) {
      // A flag can hide the repetitions, and then their median must serve.
      if (run.iterations == 0 || (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median")) continue;
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.find('/');
      const double seconds = run.GetAdjustedRealTime() / benchmark::GetTimeUnitMultiplier(run.time_unit);
      double& least = seconds_[name.substr(0, slash)].try_emplace(name.substr(slash + 1), seconds).first->second;
      least = std::min(least, seconds);
    }
  }

  void Finalize() override {
    if (display_ != nullptr) display_->Finalize();
  }

  std::vector<Timed> results(const std::vector<Workload>& list) {
    std::vector<Timed> results;
    for (const Workload& workload : list) {
      if (seconds_[workload.name].contains("qkern")) results.push_back({&workload, seconds_[workload.name]});
    }
    return results;
  }

 private:
  benchmark::BenchmarkReporter* display_;
  std::map<std::string, std::map<std::string, double>> seconds_;
};

}  // namespace

void compare_with_peers(const std::vector<Workload>& list, const Options& options) {
  // Our defaults come first, so that the user's flags override them.
  std::vector<std::string> flags = {"benchmarks/run", "--benchmark_repetitions=11", "--benchmark_min_time=0.03",
                                    "--benchmark_enable_random_interleaving=true"};
  flags.insert(flags.end(), options.benchmark_flags.begin(), options.benchmark_flags.end());
  std::vector<char*> arguments;
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) throw std::runtime_error(std::string("unknown argument ") + arguments[1]);

  const auto write_chart = [&](const std::string& svg, std::ios::openmode mode) {
    if (options.chart_file.empty() || (std::ofstream(options.chart_file, mode) << svg << std::flush)) return;
    throw std::runtime_error("cannot write " + options.chart_file);
  };
  write_chart("", std::ios::app);  // So that a bad path fails now, and not after the run.

  for (const auto& [key, value] : setup_facts(options.target)) benchmark::AddCustomContext(key, value);
  for (const Workload& workload : list) register_workload(workload, options.target);
  const bool wants_other_output = std::ranges::any_of(flags, [](const std::string& flag) {
    return flag.starts_with("--benchmark_format") || flag.starts_with("--benchmark_list_tests");
  });
  Collector collector(wants_other_output ? benchmark::CreateDefaultDisplayReporter() : nullptr);
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::Shutdown();
  if (matched == 0) throw std::runtime_error("no benchmark matches --benchmark_filter");

  const std::vector<Timed> results = collector.results(list);
  if (!wants_other_output) {
    std::puts(describe_machine(options.target).c_str());
    std::puts(describe_peers().c_str());
    std::puts("Under each peer is qkern's speed as a multiple of that peer's: above 1, qkern is faster.\n");
    print(ratio_table(results), options.style);
    std::printf("\n%s", summary(results).c_str());
  }
  write_chart(chart(results, target_name(options.target)), std::ios::trunc);
}

}  // namespace qkern::bench
