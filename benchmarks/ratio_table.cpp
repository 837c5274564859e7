#include "ratio_table.hpp"

#include <qkern/codec/names.hpp>

#include "implementation.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace qkern::bench {
namespace {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string ratio(double peer_seconds, double own_seconds) {
  return peer_seconds > 0 ? fixed(peer_seconds / own_seconds, peer_seconds < 100 * own_seconds ? 2 : 0) : "-";
}

}  // namespace

bool RatioTable::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void RatioTable::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.iterations == 0 || (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median")) continue;
    // The median comes after the repetitions that it sums up, and replaces them.
    seconds_[run.run_name.function_name] = run.GetAdjustedRealTime() / benchmark::GetTimeUnitMultiplier(run.time_unit);
  }
}

double RatioTable::seconds(const std::string& workload, const std::string& implementation) const {
  const auto found = seconds_.find(workload + "/" + implementation);
  return found == seconds_.end() ? 0 : found->second;
}

void RatioTable::Finalize() {
  std::vector<std::string> peers;
  for (const Implementation* implementation : Implementation::all()) {
    if (implementation->name != "qkern") peers.push_back(implementation->name);
  }
  std::ranges::sort(peers);

  std::ostream& out = GetOutputStream();
  const auto cell = [&](int width, const std::string& text) { out << std::right << std::setw(width) << text; };
  out << "Under each peer: qkern's speed as a multiple of that peer's, from median times. Above 1, qkern is "
         "faster.\n\n";
  out << std::left << std::setw(25) << "workload";
  cell(12, "qkern, us");
  cell(7, "GB/s");
  for (const std::string& peer : peers) cell(10, peer);
  cell(15, "goal");
  cell(9, "reached");
  out << '\n';

  for (const Workload& workload : workloads()) {
    const double own = seconds(workload.name, "qkern");
    if (own == 0) continue;
    const double goal = seconds(workload.name, workload.goal.peer) / workload.goal.ratio;
    out << std::left << std::setw(25) << workload.name;
    cell(12, fixed(own * 1e6, 2));
    cell(7, fixed(static_cast<double>(storage_bytes(workload.in) + storage_bytes(workload.out)) / own / 1e9, 1));
    for (const std::string& peer : peers) cell(10, ratio(seconds(workload.name, peer), own));
    cell(15, fixed(workload.goal.ratio, 2) + " " + workload.goal.peer);
    cell(9, goal > 0 ? fixed(100 * goal / own, 0) + "%" : "-");
    out << '\n';
  }
}

}  // namespace qkern::bench
