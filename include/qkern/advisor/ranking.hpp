#pragma once

#include <qkern/core/abi.hpp>

#include <cstddef>
#include <map>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// The positions of the positive costs, from the greatest. Equal ones keep their order.
inline std::vector<std::size_t> costliest_first(const std::vector<double>& costs) {
  std::multimap<double, std::size_t> by_cost;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (costs[i] > 0) by_cost.emplace(-costs[i], i);
  }
  std::vector<std::size_t> positions;
  for (const auto& entry : by_cost) positions.push_back(entry.second);
  return positions;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
