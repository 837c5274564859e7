// What is in SRAM at each tick of Vela's schedule.
#pragma once

#include <qkern/advisor/ranking.hpp>
#include <qkern/advisor/vela/database.hpp>
#include <qkern/advisor/vela/inputs.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Requires the database of a model with one subgraph, since the allocations of several share a table.
class SramTimeline {
 public:
  explicit SramTimeline(const Database& database) {
    const Csv rows = database.table("tensors");
    std::map<std::tuple<double, double, std::uint32_t>, Allocation> by_place;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const Allocation next{
          .first = rows.number(row, "start_time"),
          .last = rows.number(row, "end_time"),
          .tensor = {std::string(rows.cell(row, "name")), rows.hexadecimal(row, "size"),
                     rows.cell(row, "name").starts_with("WB_") && rows.cell(row, "usage") == "OpBuffering",
                     rows.cell(row, "data_type").find("Float") != std::string_view::npos}};
      if (rows.cell(row, "memory") != "Sram" || !(next.first <= next.last)) continue;
      // Tensors that are computed in place share an allocation. Vela lists them in no fixed order.
      Allocation& shared = by_place[{next.first, next.last, rows.hexadecimal(row, "start_address")}];
      if (std::tie(next.tensor.bytes, next.tensor.name) > std::tie(shared.tensor.bytes, shared.tensor.name))
        shared = next;
    }
    for (const auto& [place, allocation] : by_place) {
      allocations_.push_back(allocation);
      bytes_from_[allocation.first] += allocation.tensor.bytes;
      bytes_from_[allocation.last + 1] -= allocation.tensor.bytes;
    }
    Index live = 0;
    for (auto& [tick, bytes] : bytes_from_) bytes = live += bytes;
  }

  /// In its second tick, the weights of the next operation may already be on their way.
  [[nodiscard]] Index bytes_during(const Operation& operation) const {
    return std::max(bytes_at(operation.time), bytes_at(operation.time + 1));
  }

  [[nodiscard]] SramPeak peak(const std::vector<Operation>& operations) const {
    const auto fullest = std::max_element(bytes_from_.begin(), bytes_from_.end(),
                                          [](const auto& a, const auto& b) { return a.second < b.second; });
    if (fullest == bytes_from_.end()) return {};
    const double tick = fullest->first;
    std::set<int> running;
    for (const Operation& operation : operations) {
      if (tick == operation.time || tick == operation.time + 1) running.insert(static_cast<int>(operation.source));
    }
    SramPeak result{{running.begin(), running.end()}};
    std::vector<double> live_bytes;
    for (const Allocation& allocation : allocations_) {
      const bool is_live = allocation.first <= tick && tick <= allocation.last;
      live_bytes.push_back(is_live ? static_cast<double>(allocation.tensor.bytes) : 0);
    }
    for (const std::size_t position : costliest_first(live_bytes))
      result.tensors.push_back(allocations_[position].tensor);
    return result;
  }

 private:
  struct Allocation {
    double first = 0;  // The ticks at which it is live, both included.
    double last = 0;
    LiveTensor tensor;
  };

  [[nodiscard]] Index bytes_at(double tick) const {
    const auto next = bytes_from_.upper_bound(tick);
    return next == bytes_from_.begin() ? 0 : std::prev(next)->second;
  }

  std::vector<Allocation> allocations_;
  std::map<double, Index> bytes_from_;  // The bytes in use from each tick at which they change.
};

/// Undoes `with_plain_names`.
inline void restore_names(const Subgraph& graph, std::vector<LiveTensor>& tensors) {
  std::map<std::string, std::string_view> originals;
  for (const Tensor& tensor : graph.tensors) originals.emplace(plain_name(tensor.name), tensor.name);
  for (LiveTensor& tensor : tensors) {
    if (const auto found = originals.find(tensor.name); found != originals.end()) tensor.name = found->second;
  }
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
