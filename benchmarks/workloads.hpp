#pragma once

#include "problem.hpp"

#include <string>
#include <vector>

namespace qkern::bench {

/// qkern's speed should be `ratio` times the peer's.
struct Goal {
  double ratio;
  std::string peer;
};

struct Workload {
  std::string name;
  Goal goal;
  Operation operation;
  TensorInfo in;
  TensorInfo out;
};

const std::vector<Workload>& workloads();

}  // namespace qkern::bench
