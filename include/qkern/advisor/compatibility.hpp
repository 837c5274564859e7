// The first collector: which of a model's operators run on the NPU, and why the others do not.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/ethos_u/table.hpp>
#include <qkern/advisor/model.hpp>
#include <qkern/advisor/tflite/counts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// Where an operator runs.
enum class Placement : std::uint8_t {
  Npu,        ///< It meets every constraint.
  Cpu,        ///< It fails one or more.
  Unchecked,  ///< It fails none that was checked, but not all could be.
};

/// An operator, and where it runs.
struct OperatorPlacement : OperatorInfo {
  Index macs = 0;                              ///< Of a convolution or a matrix product, and otherwise 0.
  bool is_counted = true;                      ///< False if `macs` leaves out its work: it is recurrent or custom.
  bool has_floats = false;                     ///< Whether any of its tensors is of a float type.
  Placement placement = Placement::Unchecked;  ///< The verdict.
  std::vector<std::string> reasons{};          ///< Every failed constraint, or else what was not checked.
};

namespace detail {

inline Figure depends_on(Index count, std::string_view noun) {
  return unavailable("it depends on " + counted(count, noun));
}

}  // namespace detail

/// Where a model runs.
struct Compatibility {
  std::vector<OperatorPlacement> operators{};  ///< In order.
  bool is_from_vela = false;                   ///< Otherwise it is from the native rules.
  std::string vela_version{};                  ///< "" if Vela did not run.
  bool is_refused_by_vela = false;             ///< A failed constraint stops Vela from compiling any of the model.
  Figure switches{};                           ///< Between the NPU and the CPU, unless the unchecked could change it.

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

inline bool has_floats(const Subgraph& graph, const Operator& op) {
  const auto is_float = [&](std::int32_t index) { return index != absent_input && graph.tensor(index).is_float(); };
  return std::any_of(op.inputs.begin(), op.inputs.end(), is_float) ||
         std::any_of(op.outputs.begin(), op.outputs.end(), is_float);
}

/// In the file's order, within each subgraph.
inline Figure count_switches(const std::vector<OperatorPlacement>& operators) {
  using enum Placement;
  Index switches = 0;
  Index in_doubt = 0;
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const auto neighbour = [&](std::size_t at) -> std::optional<Placement> {
      if (at >= operators.size() || operators[at].subgraph != operators[i].subgraph) return std::nullopt;
      return operators[at].placement;
    };
    const std::optional<Placement> before = i > 0 ? neighbour(i - 1) : std::nullopt;
    const std::optional<Placement> after = neighbour(i + 1);
    // One unchecked operator between the NPU and the CPU makes one switch, on whichever it runs.
    const std::optional<Placement> to = operators[i].placement == Unchecked ? after : operators[i].placement;
    if ((before == Npu && to == Cpu) || (before == Cpu && to == Npu)) {
      ++switches;
    } else if (operators[i].placement == Unchecked && (before || after)) {
      ++in_doubt;
    }
  }
  return in_doubt > 0 ? depends_on(in_doubt, "unchecked operator") : known(static_cast<double>(switches));
}

/// `judge(info, subgraph, op)` gives each operator's `Findings`.
template <class Judge>
Compatibility place_operators(const Model& model, const Judge& judge) {
  Compatibility result;
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph& graph, const Operator& op) {
    Findings found = judge(info, graph, op);
    const bool fails = !found.failures.empty();
    const Placement placement = fails ? Placement::Cpu : found.doubts.empty() ? Placement::Npu : Placement::Unchecked;
    result.operators.push_back({info, count_macs(graph, op), !hides_macs(op), has_floats(graph, op), placement,
                                std::move(fails ? found.failures : found.doubts)});
    result.is_refused_by_vela = result.is_refused_by_vela || found.stops_vela;
  });
  result.switches = count_switches(result.operators);
  return result;
}

}  // namespace detail

/// The placement in lower case, such as "npu".
constexpr const char* name(Placement placement) noexcept {
  return placement == Placement::Npu ? "npu" : placement == Placement::Cpu ? "cpu" : "unchecked";
}

/// By the native rules, with no other program. On a target that has none, every operator is unchecked.
inline Compatibility collect_compatibility(const Model& model, const NpuTarget& target) {
  using namespace detail;
  ConstantScans scans(model.bytes());
  return place_operators(model, [&](const OperatorInfo&, const Subgraph& graph, const Operator& op) {
    return target.has_native_rules ? rules::check(graph, op, scans)
                                   : Findings{{}, {"only Vela knows this target's rules"}};
  });
}

/// As Vela placed them, with the first failed constraint of each. If Vela failed, every operator is unchecked.
inline Compatibility collect_compatibility(const Model& model, const Compilation& compilation) {
  using namespace detail;
  const std::string failure = why_no_operators(model, compilation);
  std::vector<bool> is_needed;
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    for (const bool needed : needed_operators(graph)) is_needed.push_back(needed);
  }
  const auto judge = [&](const OperatorInfo& info, const Subgraph&, const Operator& op) -> Findings {
    const auto index = static_cast<std::size_t>(info.index);
    if (op.is_compiled()) return {};
    if (!failure.empty()) return {{}, {failure}};
    if (const CompiledOperator& compiled = compilation.operators[index]; compiled.is_on_cpu) {
      return {{compiled.reason.empty() ? "Vela left it on the CPU" : "Vela: " + compiled.reason}, {}};
    }
    return is_needed[index] ? Findings{} : Findings{{}, {"no output depends on it, so Vela dropped it"}};
  };
  Compatibility result = place_operators(model, judge);
  result.is_from_vela = true;
  result.vela_version = compilation.vela_version;
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor
