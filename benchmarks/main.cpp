#include <benchmark/benchmark.h>
#include <qkern/kernels/target.hpp>

#include "implementation.hpp"
#include "ratio_table.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <cstdio>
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
  explicit Fixture(const Workload& workload) : name_(workload.name), problem_(workload) {
    reference.prepare(problem_)();
    const auto output = problem_.out_view().buffer();
    expected_.assign(output.begin(), output.end());
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Throws if the implementation's output is wrong.
  const Run& checked_run(const Implementation& implementation) {
    Run& run = runs_[implementation.name];
    if (run) return run;
    run = implementation.prepare(problem_);
    std::ranges::fill(problem_.out_view().buffer(), std::byte{0x55});
    run();
    if (implementation.check != Check::None &&
        !problem_.output_matches(expected_, implementation.check == Check::Exact)) {
      throw std::runtime_error(name_ + "/" + implementation.name + " does not give the reference's output");
    }
    return run;
  }

 private:
  std::string name_;
  Problem problem_;
  std::vector<std::byte> expected_;
  std::map<std::string, Run> runs_;
};

void register_workload(const Workload& workload) {
  const auto fixture = std::make_shared<std::unique_ptr<Fixture>>();
  for (const Implementation* implementation : Implementation::all()) {
    if (!implementation->supports(workload.operation, workload.in, workload.out)) continue;
    const auto time = [&workload, implementation, fixture](benchmark::State& state) {
      if (*fixture == nullptr) *fixture = std::make_unique<Fixture>(workload);
      const Run& run = (*fixture)->checked_run(*implementation);
      if (implementation != &reference) run();  // Other benchmarks have had the cache since the last repetition.
      for ([[maybe_unused]] const auto iteration : state) {
        run();
        benchmark::ClobberMemory();
      }
      state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>((*fixture)->problem().traffic()));
    };
    benchmark::RegisterBenchmark((workload.name + "/" + implementation->name).c_str(), time);
  }
}

/// Our defaults come first, so that the user's flags override them.
std::vector<std::string> benchmark_flags(int argc, char** argv) {
  std::vector<std::string> flags = {argv[0], "--benchmark_repetitions=7", "--benchmark_min_time=0.04",
                                    "--benchmark_enable_random_interleaving=true"};
  for (int i = 1; i < argc; ++i) {
    const std::string flag = argv[i];
    if (flag == "--out" && i + 1 == argc) throw std::runtime_error("--out needs a file name");
    if (flag == "--out" || flag.starts_with("--out=")) {
      flags.push_back("--benchmark_out=" + (flag == "--out" ? argv[++i] : flag.substr(6)));
    } else {
      flags.push_back(flag);
    }
  }
  return flags;
}

int run_benchmarks(std::vector<std::string> flags) {
  const bool wants_other_output = std::ranges::any_of(flags, [](const std::string& flag) {
    return flag.starts_with("--benchmark_format") || flag.starts_with("--benchmark_list_tests");
  });
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1) throw std::runtime_error(std::string("unknown argument ") + arguments[1]);

  benchmark::AddCustomContext("qkern_target", name(*selected_target()));
  for (const Workload& workload : workloads()) register_workload(workload);
  RatioTable table;
  const std::size_t matched =
      wants_other_output ? benchmark::RunSpecifiedBenchmarks() : benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::Shutdown();
  return matched > 0 ? 0 : 2;
}

}  // namespace
}  // namespace qkern::bench

int main(int argc, char** argv) {
  try {
    return qkern::bench::run_benchmarks(qkern::bench::benchmark_flags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
