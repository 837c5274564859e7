// Applies the table of rules, and judges the operators that are not in it.
#pragma once

#include <qkern/advisor/ethos_u/command_stream.hpp>
#include <qkern/advisor/ethos_u/table.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

inline Findings failure(Pieces reason) { return {.failures = {join(reason)}}; }
inline Findings doubt(Pieces reason) { return {.doubts = {join(reason)}}; }
inline Findings unsupported(Pieces reason) { return {.failures = {join(reason)}, .is_unsupported = true}; }

inline Findings check_listed(const Entry& entry, Layer layer) {
  if (!layer.findings().failures.empty()) return layer.findings();
  if (layer.is_on_u85()) {
    u85_feature_types(layer, entry.u85_types);
  } else {
    feature_types(layer, entry.u55_bits);
  }
  static_shapes(layer);
  finite_scales(layer);
  if (entry.scales != Optional) quantized(layer);
  if (entry.scales != PerAxis) one_scale_each(layer);
  if (entry.scales != AnyZeroPoint) (layer.is_on_u85() ? u85_zero_points : zero_points)(layer);
  fused_activation(layer);
  for (const Rule rule : entry.own) {
    if (rule != nullptr) rule(layer);
  }
  return layer.findings();
}

/// An ethos-u operator runs only on the very NPU that its command stream, the first input, was made for.
inline Findings check_compiled(const Subgraph& graph, const Operator& op, const NpuTarget& target) {
  const Tensor* stream = graph.input(op, 0);
  const std::string made_for = stream != nullptr ? compiled_target(stream->data) : "";
  if (made_for.empty()) return doubt({"its command stream does not say which NPU it was compiled for"});
  if (made_for == target.name) return {};
  return {.failures = {join({"it was compiled for ", made_for, ", so it cannot run on ", target.name})},
          .is_for_another_npu = true};
}

inline bool accesses_variable(const Operator& op) { return op.type == "READ_VARIABLE" || op.type == "ASSIGN_VARIABLE"; }

/// The U85 keeps a variable in a tensor of its own, and copies to and from it.
inline Findings check_variable_access(const Subgraph& graph, const Operator& op) {
  const Tensor* value = op.type == "READ_VARIABLE" ? graph.output(op) : graph.input(op, 1);
  if (value == nullptr) return doubt({"it has no value"});
  if (!value->is_any_of({Int8, UInt8, Int16, Int32, Int64, Bool})) {
    return failure({"the variable is ", value->type_name(), ", but must be INT8, UINT8, INT16, INT32, INT64 or BOOL"});
  }
  if (is_dynamic(*value)) return failure({"the variable has the dynamic shape ", value->signature});
  if (value->rank() == 0 && !value->is_constant())
    return failure({"the variable has the shape [], but must have an axis"});
  const auto [least, most] = u85_zero_point_range(value->type, true);
  const bool is_plain = value->scales.size() <= 1 && value->zero_point(0) >= least && value->zero_point(0) <= most;
  return is_plain ? Findings{} : doubt({"the variable's quantization is not one that the rules cover"});
}

inline Findings check_unlisted(const Subgraph& graph, const Operator& op, const NpuTarget& target) {
  if (op.is_compiled()) return check_compiled(graph, op, target);
  if (op.type == "CUSTOM") return unsupported({"the NPU runs no custom operators"});
  if (op.type.starts_with(unknown_operator)) return doubt({"this operator is newer than the rules"});
  if (target.family == NpuFamily::U85 && op.type == "VAR_HANDLE") return {};
  if (target.family == NpuFamily::U85 && accesses_variable(op)) return check_variable_access(graph, op);
  if (op.type != "SPACE_TO_BATCH_ND" && op.type != "BATCH_TO_SPACE_ND") {
    return unsupported({"the NPU has no ", op.type, " operator"});
  }
  if (const Tensor* in = graph.input(op, 0); in != nullptr && in->is_float()) {
    return failure({"input 0 is ", in->type_name(), ", but must be quantized"});
  }
  return doubt({"Vela may fold it into a dilated convolution, by rules that are not implemented"});
}

inline Findings check(const Subgraph& graph, const Operator& op, const NpuTarget& target, ConstantScans& scans) {
  const Entry* entry = find_entry(op.type, target.family);
  if (entry == nullptr) return check_unlisted(graph, op, target);
  Layer layer(graph, op, entry->roles, target.family, scans);
  for (const Operand& operand : layer.operands()) {
    if (is_known(operand.tensor->type)) continue;
    return doubt({operand.label, " has the type with code ", static_cast<int>(operand.tensor->type),
                  ", which is newer than the rules"});
  }
  return check_listed(*entry, std::move(layer));
}

/// Vela removes a VAR_HANDLE if the NPU has every access to it, so the handle goes where the worst of those goes.
inline void follow_accesses(const Subgraph& graph, std::vector<Findings>& found) {
  std::map<std::int32_t, Findings*> handles;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Operator& op = graph.operators[i];
    if (op.type == "VAR_HANDLE" && !op.outputs.empty()) handles[op.outputs[0]] = &found[i];
    if (!accesses_variable(op) || op.inputs.empty()) continue;
    const auto handle = handles.find(op.inputs[0]);
    if (handle == handles.end()) {
      found[i].doubts.emplace_back("its variable is from another subgraph, which the rules do not cover");
    } else if (!found[i].failures.empty()) {
      handle->second->failures = {"the CPU reads or writes its variable"};
    } else if (!found[i].doubts.empty()) {
      handle->second->doubts = {"an access to its variable is unchecked"};
    }
  }
}

/// What the rules find of each of a subgraph's operators.
inline std::vector<Findings> check(const Subgraph& graph, const NpuTarget& target, ConstantScans& scans) {
  std::vector<Findings> found;
  for (const Operator& op : graph.operators) found.push_back(check(graph, op, target, scans));
  if (target.family == NpuFamily::U85) follow_accesses(graph, found);
  return found;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
