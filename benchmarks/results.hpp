#pragma once

#include "table.hpp"
#include "workloads.hpp"

#include <map>
#include <string>
#include <vector>

namespace qkern::bench {

/// A workload on which qkern was timed.
struct Timed {
  const Workload* workload;
  std::map<std::string, double> seconds;  ///< For each implementation that ran.

  /// qkern's speed as a multiple of an implementation's, or 0 if that did not run.
  [[nodiscard]] double speedup_over(const std::string& implementation) const {
    const auto found = seconds.find(implementation);
    return found == seconds.end() ? 0 : found->second / seconds.at("qkern");
  }
  [[nodiscard]] double gigabytes_per_second() const;

  /// The library that ran it fastest, or nothing. Reference code and memcpy are not libraries to beat.
  [[nodiscard]] std::string fastest_rival() const;
};

/// One line per workload: qkern's speed as a multiple of each peer's, and the share of its goal.
Table ratio_table(const std::vector<Timed>& results);

/// Two lines: how many goals are met, and where qkern trails a peer library by more than a tenth.
std::string summary(const std::vector<Timed>& results);

/// An SVG chart of qkern beside the fastest peer library, and beside memcpy.
std::string chart(const std::vector<Timed>& results, const std::string& target);

}  // namespace qkern::bench
