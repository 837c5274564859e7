// Groups the operators that are off the NPU by what keeps them off.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/advice/conclusion.hpp>
#include <qkern/advisor/columns.hpp>
#include <qkern/advisor/compatibility.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// One reason that some operators are not on the NPU.
struct Cause {
  Obstacle obstacle{};           ///< Its kind.
  std::string text{};            ///< For people. It has no control characters.
  std::vector<int> operators{};  ///< The indices of those that it holds for.
  Index macs = 0;                ///< Their sum.
  bool is_counted = true;        ///< False if `macs` leaves out the work of any.
};

/// The obstacle in lower case, such as "float_edge".
constexpr const char* name(Obstacle obstacle) noexcept {
  constexpr std::array names = {"none",  "other_target", "floats",  "float_edge", "conversion",
                                "state", "unsupported",  "refusal", "constraint", "unchecked"};
  return names[static_cast<std::size_t>(obstacle)];
}

namespace detail {

inline std::string type_of(const OperatorInfo& op) {
  return op.type == "CUSTOM" ? "CUSTOM:" + shortened(op.custom_code, 40) : op.type;
}

using OperatorGroup = std::vector<const OperatorPlacement*>;

/// "CAST, SVDF and 2 more".
inline std::string listed_types(const OperatorGroup& group) {
  std::map<std::string, Index> counts;
  for (const OperatorPlacement* op : group) ++counts[type_of(*op)];
  std::multimap<Index, std::string> commonest_first;
  for (const auto& [type, count] : counts) commonest_first.emplace(-count, type);
  std::vector<std::string> types;
  for (const auto& entry : commonest_first) types.push_back(entry.second);
  return in_words(types, 3);
}

/// The reason that stands for an operator's others: the first, unless another stops Vela.
inline const std::string& chief_reason(const OperatorPlacement& op) {
  const auto fatal = std::find_if(op.reasons.begin(), op.reasons.end(),
                                  [](const std::string& reason) { return reason.ends_with(stops_vela_mark); });
  return fatal != op.reasons.end() ? *fatal : op.reasons.front();
}

inline std::string describe(const OperatorGroup& group) {
  const OperatorPlacement& first = *group.front();
  switch (first.obstacle) {
    case Obstacle::OtherTarget: return chief_reason(first);
    case Obstacle::Floats: return "the tensors are floats, and the NPU computes only in integers";
    case Obstacle::FloatEdge: return "the model takes or returns floats, which the CPU converts";
    case Obstacle::Conversion: return "the CPU converts to and from floats for its own operators";
    case Obstacle::State: return "the CPU looks after the model's variables";
    case Obstacle::Unsupported: return "the NPU lacks " + listed_types(group);
    default:
      return join({"in ", type_of(first), group.size() > 1 ? ", for example operator " : ", operator ", first.index,
                   ", ", printable(chief_reason(first))});
  }
}

inline Cause cause_of(const OperatorGroup& group) {
  Cause cause{group.front()->obstacle, describe(group)};
  for (const OperatorPlacement* op : group) {
    cause.operators.push_back(op->index);
    cause.macs = saturating_sum(cause.macs, op->macs);
    cause.is_counted = cause.is_counted && op->is_counted;
  }
  return cause;
}

/// What stops the whole model comes first, then the most work, and last what only follows from something else.
inline auto weight_of(const Cause& cause) {
  using enum Obstacle;
  const Obstacle kind = cause.obstacle;
  return std::tuple(kind == OtherTarget, kind == Refusal, kind != Unchecked, cause.macs, kind != Conversion,
                    cause.operators.size());
}

}  // namespace detail

/// Why operators are not on the NPU, with the cause that matters most first. Each such operator is in one.
inline std::vector<Cause> find_causes(const Compatibility& found) {
  using enum Obstacle;
  std::map<std::pair<Obstacle, std::string>, detail::OperatorGroup> groups;
  for (const OperatorPlacement& op : found.operators) {
    if (op.obstacle == None) continue;
    const bool is_by_type = op.obstacle == Refusal || op.obstacle == Constraint || op.obstacle == Unchecked;
    groups[{op.obstacle, is_by_type ? op.type : ""}].push_back(&op);
  }
  std::multimap<decltype(detail::weight_of({})), Cause, std::greater<>> heaviest_first;
  for (const auto& [key, group] : groups) {
    const Cause cause = detail::cause_of(group);
    heaviest_first.emplace(detail::weight_of(cause), cause);
  }
  std::vector<Cause> causes;
  for (const auto& [weight, cause] : heaviest_first) causes.push_back(cause);
  return causes;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
