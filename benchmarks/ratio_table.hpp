#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

namespace qkern::bench {

/// Ends with one line per workload: qkern's speed as a multiple of each peer's.
class RatioTable : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  /// The median time in seconds, or 0 if it did not run.
  [[nodiscard]] double seconds(const std::string& workload, const std::string& implementation) const;

  std::map<std::string, double> seconds_;
};

}  // namespace qkern::bench
