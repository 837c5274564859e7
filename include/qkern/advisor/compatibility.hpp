// Which of a model's operators run on the NPU, and why the others do not.
#pragma once

#include <qkern/advisor/ethos_u/place.hpp>
#include <qkern/advisor/ethos_u/switches.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

inline Figure depends_on(Index count, std::string_view noun) {
  return unavailable("it depends on " + counted(count, noun));
}

}  // namespace detail

/// Where a model runs.
struct Compatibility {
  std::vector<OperatorPlacement> operators{};  ///< In order.
  bool is_from_vela = false;                   ///< Otherwise it is from the rules alone.
  std::string vela_version{};                  ///< "" if Vela did not run.
  bool is_refused_by_vela = false;             ///< Vela did not compile it, or by the rules would not.
  Figure switches{};                           ///< In an inference. Without Vela, the fewest that any order needs.
  std::string vela_failure{};                  ///< Why it is not from Vela, if Vela was asked.

  /// The number of operators with that placement.
  [[nodiscard]] Index count(Placement placement) const {
    return std::count_if(operators.begin(), operators.end(), [&](const auto& op) { return op.placement == placement; });
  }

  /// The share of the MACs with that placement, from 0 to 1, unless unchecked or uncounted operators could change it.
  [[nodiscard]] Figure mac_share(Placement placement) const {
    double part = 0;
    double whole = 0;
    Index unchecked = 0;
    Index uncounted = 0;
    bool has_work_there = false;
    bool has_work_elsewhere = false;
    for (const OperatorPlacement& op : operators) {
      if (op.macs == 0 && op.is_counted) continue;
      const bool is_there = op.placement == placement;
      whole += static_cast<double>(op.macs);
      part += is_there ? static_cast<double>(op.macs) : 0;
      unchecked += !is_there && op.placement == Placement::Unchecked ? 1 : 0;
      uncounted += op.is_counted ? 0 : 1;
      (is_there ? has_work_there : has_work_elsewhere) = true;
    }
    if (unchecked > 0) return detail::depends_on(unchecked, "unchecked operator");
    // With all the work on one side, the share is 0 or 1 however much of it there is.
    if (uncounted > 0 && has_work_there && has_work_elsewhere)
      return detail::depends_on(uncounted, "uncounted operator");
    return whole > 0 ? detail::known(part / whole) : detail::unavailable("no operator has counted MACs");
  }
};

namespace detail {

/// The fewest switches, if they are the same wherever the unchecked operators run.
inline Figure switches_by_dependencies(const Graph& model, std::span<const OperatorPlacement> placed) {
  constexpr std::size_t most_in_doubt = 6;  // Each doubles the work.
  Index total = 0;
  for (const Subgraph& graph : model.subgraphs) {
    std::vector<bool> is_on_npu;
    std::vector<std::size_t> in_doubt;
    for (const OperatorPlacement& op : placed.first(graph.operators.size())) {
      if (op.placement == Placement::Unchecked) in_doubt.push_back(is_on_npu.size());
      is_on_npu.push_back(op.placement == Placement::Npu);
    }
    placed = placed.subspan(graph.operators.size());
    if (graph.is_start_up) continue;

    const Index switches = fewest_switches(graph, is_on_npu);
    bool is_certain = in_doubt.size() <= most_in_doubt;
    for (std::size_t choice = 1; is_certain && choice >> in_doubt.size() == 0; ++choice) {
      for (std::size_t i = 0; i < in_doubt.size(); ++i) is_on_npu[in_doubt[i]] = (choice >> i & 1U) != 0;
      is_certain = fewest_switches(graph, is_on_npu) == switches;
    }
    if (!is_certain) return depends_on(std::ssize(in_doubt), "unchecked operator");
    total += switches;
  }
  return known(static_cast<double>(total));
}

}  // namespace detail

/// By the rules alone, with no other program.
inline Compatibility collect_compatibility(const Model& model, const NpuTarget& target) {
  using namespace detail;
  const Graph& graph = data_of(model).graph;
  std::vector<Findings> all = find_all(model, target, {});
  const bool stops_vela = std::any_of(all.begin(), all.end(), [](const Findings& found) { return found.stops_vela; });
  Compatibility result{.operators = place_operators(model, std::move(all)), .is_refused_by_vela = stops_vela};
  result.switches = graph.is_compiled() ? known(static_cast<double>(compiled_switches(graph)))
                                        : switches_by_dependencies(graph, result.operators);
  return result;
}

/// As Vela placed them, with the reasons of the rules. If Vela failed, it is by the rules alone.
inline Compatibility collect_compatibility(const Model& model, const Compilation& compilation) {
  using namespace detail;
  const std::string failure = why_no_operators(model, compilation);
  if (failure.empty()) {
    return {.operators = place_operators(model, find_all(model, compilation.target, compilation.operators)),
            .is_from_vela = true,
            .vela_version = compilation.vela_version,
            .switches = compilation.switches};
  }
  Compatibility result = collect_compatibility(model, compilation.target);
  result.vela_version = compilation.vela_version;
  result.vela_failure = failure;
  result.is_refused_by_vela = result.is_refused_by_vela || compilation.refused == Refused::Model;
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor
