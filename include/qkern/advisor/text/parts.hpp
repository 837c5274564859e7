// What the sections on a model share.
#pragma once

#include <qkern/advisor/causes.hpp>
#include <qkern/advisor/ranking.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// How much a report says of each operator.
enum class Verbosity : std::uint8_t {
  Summary,  ///< Causes in groups, and the 10 layers that cost most.
  Details,  ///< Every operator, with every reason.
};

namespace detail {

inline std::string macs_cell(Index macs, bool is_counted) { return is_counted ? cell(macs) : "not counted"; }

inline std::string by_vela(const std::string& version) {
  return version.empty() ? "" : ", with Vela " + printable(version);
}

/// The positions of the layers that a table shows, in order: all of them, or in a long summary the costliest.
inline std::set<std::size_t> shown_layers(const std::vector<double>& costs, Verbosity verbosity) {
  std::set<std::size_t> shown;
  if (verbosity == Verbosity::Details || costs.size() <= most_listed) {
    for (std::size_t i = 0; i < costs.size(); ++i) shown.insert(i);
  }
  for (const std::size_t position : costliest_first(costs)) {
    if (shown.size() < most_listed) shown.insert(position);
  }
  return shown;
}

/// The line under a table that has only some of its rows.
inline std::string rest_of(std::size_t shown, std::size_t all, const char* noun) {
  return shown < all ? join({"  The details have ", counted(all - shown, join({"more ", noun})), ".\n"}) : "";
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
