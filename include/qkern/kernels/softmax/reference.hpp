#pragma once

#include <qkern/engine/groups/grouping.hpp>

#include <cmath>

namespace qkern::inline QKERN_ISA::detail::reference {

/// In f64. Subtracting the maximum changes no quotient, and keeps every exponential at or below 1.
inline void softmax(const Input& in, const Output& out, const Grouping& grouping, float beta) {
  for (Index group = 0; group < grouping.count(); ++group) {
    auto maximum = static_cast<double>(-infinity);
    for_each_member(in, grouping, group, [&](Index, double x) { maximum = x > maximum ? x : maximum; });
    const auto weight = [&](double x) { return std::exp(static_cast<double>(beta) * (x - maximum)); };

    double sum = 0;
    for_each_member(in, grouping, group, [&](Index, double x) { sum += weight(x); });
    for_each_member(in, grouping, group,
                    [&](Index position, double x) { store_member(out, position, weight(x) / sum); });
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
