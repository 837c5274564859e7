// The first collector: which of a model's operators run on the NPU, and why the others do not.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/ethos_u/table.hpp>
#include <qkern/advisor/model.hpp>
#include <qkern/advisor/tflite/counts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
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

/// Where a model runs.
struct Compatibility {
  std::vector<OperatorPlacement> operators{};  ///< In order.
  bool is_from_vela = false;                   ///< Otherwise it is from the native rules.
  std::string vela_version{};                  ///< "" if Vela did not run.
  bool is_refused_by_vela = false;             ///< A failed constraint stops Vela from compiling any of the model.
  int switches = 0;                            ///< Between the NPU and the CPU, in order, skipping the unchecked.

  /// The number of operators with that placement.
  [[nodiscard]] Index count(Placement placement) const {
    return std::count_if(operators.begin(), operators.end(), [&](const auto& op) { return op.placement == placement; });
  }

  /// The share of the counted MACs with that placement, from 0 to 1.
  [[nodiscard]] Figure mac_share(Placement placement) const {
    double part = 0;
    double whole = 0;
    bool is_counted = true;
    for (const OperatorPlacement& op : operators) {
      whole += static_cast<double>(op.macs);
      if (op.placement != placement) continue;
      part += static_cast<double>(op.macs);
      is_counted = is_counted && op.is_counted;
    }
    if (part == 0 && !is_counted) return detail::unavailable("the MACs of the operators there are not counted");
    return whole > 0 ? detail::known(part / whole) : detail::unavailable("no operator has counted MACs");
  }
};

namespace detail {

inline bool has_floats(const Subgraph& graph, const Operator& op) {
  const auto is_float = [&](std::int32_t index) { return index != absent_input && graph.tensor(index).is_float(); };
  return std::any_of(op.inputs.begin(), op.inputs.end(), is_float) ||
         std::any_of(op.outputs.begin(), op.outputs.end(), is_float);
}

/// `judge(info, subgraph, op)` gives each operator's `Findings`.
template <class Judge>
Compatibility place_operators(const Model& model, const Judge& judge) {
  Compatibility result;
  Placement previous = Placement::Unchecked;
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph& graph, const Operator& op) {
    Findings found = judge(info, graph, op);
    const bool fails = !found.failures.empty();
    const Placement placement = fails ? Placement::Cpu : found.doubts.empty() ? Placement::Npu : Placement::Unchecked;
    result.operators.push_back({info, count_macs(graph, op), !hides_macs(op), has_floats(graph, op), placement,
                                std::move(fails ? found.failures : found.doubts)});
    result.is_refused_by_vela = result.is_refused_by_vela || found.stops_vela;

    if (&op == graph.operators.data()) previous = Placement::Unchecked;
    if (placement == Placement::Unchecked) return;
    if (previous != Placement::Unchecked && placement != previous) ++result.switches;
    previous = placement;
  });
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
  return place_operators(model, [&](const OperatorInfo&, const Subgraph& graph, const Operator& op) {
    return target.has_native_rules ? rules::check(graph, op) : Findings{{}, {"only Vela knows this target's rules"}};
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
