#include "results.hpp"

#include <qkern/formats/names.hpp>

#include <set>

namespace qkern::bench {

double Timed::gigabytes_per_second() const {
  return static_cast<double>(storage_bytes(workload->in) + storage_bytes(workload->out)) / seconds.at("qkern") / 1e9;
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
    row.push_back(result.seconds.contains(goal.peer) ? fixed(100 * result.speedup_over(goal.peer) / goal.ratio, 0) + "%"
                                                     : "");
  }
  return table;
}

}  // namespace qkern::bench
