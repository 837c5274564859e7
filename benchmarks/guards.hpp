#pragma once

#include "implementation.hpp"
#include "workloads.hpp"

#include <string>
#include <vector>

namespace qkern::bench {

/// One side of a comparison: some work, and the code that does it.
struct Contender {
  std::string name;
  Workload workload;
  Implementation::Prepare prepare = prepare_qkern;
  Check check = Check::Exact;
};

/// An ordinary variation of a call, which may take at most `limit` times as long per element as the plain call.
struct Guard {
  Contender varied;
  Contender plain;
  double limit = 5;
};

/// The variations that are known to tempt a kernel off its fast path.
std::vector<Guard> guards();

}  // namespace qkern::bench
