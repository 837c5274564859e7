// Advice on getting operators onto the NPU.
#pragma once

#include <qkern/advisor/causes.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Whether an Ethos-U85 has an operator of that type, which the target lacks.
inline bool is_on_u85(const OperatorPlacement& op) { return rules::find_entry(op.type, NpuFamily::U85) != nullptr; }

inline void advise_on(const Compatibility& found, std::vector<Advice>& advice) {
  using enum Obstacle;
  std::map<Obstacle, std::vector<int>> held_by;
  OperatorGroup on_u85;
  for (const OperatorPlacement& op : found.operators) {
    if (op.obstacle != None) held_by[op.obstacle].push_back(op.index);
    if (op.obstacle == Unsupported && is_on_u85(op)) on_u85.push_back(&op);
  }
  const auto add = [&](Obstacle obstacle, const char* kind, const char* before, std::string_view after) {
    const auto entry = held_by.find(obstacle);
    if (entry != held_by.end()) advice.push_back({kind, join({before, listed(entry->second), after}), entry->second});
  };

  if (held_by.empty() && !found.is_refused_by_vela) advice.push_back({"all_on_npu", "No work is left to the CPU."});
  add(OtherTarget, "other_target", "Compile the original model again for this target, to replace ", ".");
  if (found.is_refused_by_vela) {
    advice.push_back({"refused", found.vela_version.empty()
                                     ? "By the rules, Vela will refuse the whole model."
                                     : found.vela_failure + ". Until it compiles the model, nothing runs on the NPU."});
  }
  add(Refusal, "refusals", "Change ", " first, since Vela refuses the whole model for that.");
  add(Floats, "floats", "Convert the model with full integer quantization, which takes the floats out of ", ".");
  add(FloatEdge, "float_edges", "Convert the model with int8 inputs and outputs, which removes ", ".");
  add(Unsupported, "unsupported", "No change of type or shape moves ",
      join({" to this NPU, so only other operators would.",
            on_u85.empty() ? "" : " An Ethos-U85 has " + listed_types(on_u85) + "."}));
  add(Constraint, "constraints", "The NPU could run ", " within the constraints that the details list.");
  if (found.switches.is_available() && found.switches.value > 2 && !found.is_refused_by_vela) {
    advice.push_back(
        {"switches", join({"Work passes between the NPU and the CPU ", found.is_from_vela ? "" : "at least ",
                           grouped(found.switches.value), " times. Each return to the NPU is a call of the driver."})});
  }
  add(Unchecked, "unchecked", "The rules cannot place ", ".");
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
