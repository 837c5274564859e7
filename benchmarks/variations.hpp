#pragma once

#include "workloads.hpp"

#include <string>
#include <vector>

namespace qkern::bench {

/// A workload with one thing changed.
struct Variation {
  std::string label;
  Workload workload;
};

/// Each variation in it should take about as long per element as the next.
using Series = std::vector<Variation>;

/// Varies a workload's size, up to `most_elements`, and its extents, alignment, channels, types and parameters.
std::vector<Series> variations_of(const Workload& workload, Index most_elements);

}  // namespace qkern::bench
