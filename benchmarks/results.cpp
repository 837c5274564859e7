#include "results.hpp"

#include <qkern/formats/names.hpp>

#include <cmath>
#include <set>

namespace qkern::bench {

double Timed::gigabytes_per_second() const {
  return static_cast<double>(storage_bytes(workload->in) + storage_bytes(workload->out)) / seconds.at("qkern") / 1e9;
}

std::string Timed::fastest_rival() const {
  const std::set<std::string> left_out = {"qkern", "unfused", "reference", "armnn", "memcpy"};
  std::string fastest;
  for (const auto& [peer, time] : seconds) {
    if (!left_out.contains(peer) && (fastest.empty() || time < seconds.at(fastest))) fastest = peer;
  }
  return fastest;
}

Table ratio_table(const std::vector<Timed>& results) {
  std::set<std::string> peers;
  for (const Timed& result : results) {
    for (const auto& entry : result.seconds) peers.insert(entry.first);
  }
  peers.erase("qkern");

  Table table = {{"Workload", "us", "GB/s"}};
  table[0].insert(table[0].end(), peers.begin(), peers.end());
  table[0].insert(table[0].end(), {"Goal", "Reached"});
  for (const Timed& result : results) {
    auto& row = table.emplace_back();
    row = {result.workload->name, figure(result.seconds.at("qkern") * 1e6), fixed(result.gigabytes_per_second(), 1)};
    for (const std::string& peer : peers) {
      row.push_back(result.seconds.contains(peer) ? figure(result.speedup_over(peer)) : "");
    }
    const Goal& goal = result.workload->goal;
    row.push_back(figure(goal.ratio) + " " + goal.peer);
    // Rounded down, so that 100% means met.
    const double percent = std::floor(100 * result.speedup_over(goal.peer) / goal.ratio);
    row.push_back(result.seconds.contains(goal.peer) ? fixed(percent, 0) + "%" : "");
  }
  return table;
}

std::string summary(const std::vector<Timed>& results) {
  int met = 0;
  int untimed = 0;
  std::string trailing;
  for (const Timed& result : results) {
    const Goal& goal = result.workload->goal;
    met += result.speedup_over(goal.peer) >= goal.ratio ? 1 : 0;
    untimed += result.seconds.contains(goal.peer) ? 0 : 1;

    const std::string rival = result.fastest_rival();
    if (rival.empty() || result.speedup_over(rival) >= 0.9) continue;
    trailing += trailing.empty() ? "" : ", ";
    trailing += result.workload->name + " (" + figure(result.speedup_over(rival)) + " " + rival + ")";
  }
  std::string text = std::to_string(met) + " of " + std::to_string(results.size()) + " goals are met.";
  if (untimed > 0) text += " For " + std::to_string(untimed) + ", the goal's peer did not run.";
  return text + "\nqkern trails a peer library by more than a tenth in " +
         (trailing.empty() ? "no workload" : trailing) + ".\n";
}

}  // namespace qkern::bench
