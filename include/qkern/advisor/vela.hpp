// Runs Arm's Vela compiler, the only source of cycles and NPU memory.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/ethos_u/switches.hpp>
#include <qkern/advisor/vela/run.hpp>
#include <qkern/advisor/vela/sram_timeline.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// How to run Vela.
struct VelaOptions {
  std::string program = "vela";             ///< A path, or a name to look for on PATH.
  double time_limit = 300;                  ///< In seconds, for each run.
  const std::atomic<bool>* stop = nullptr;  ///< Once it is true, Vela is killed. A signal handler may set it.
  VelaSettings settings{};                  ///< What to compile for.
  std::string version{};                    ///< That of an earlier `Compilation`, which saves asking Vela again.
};

namespace detail {

/// Why Vela's figures would be wrong for this model, or "".
inline const char* why_not_for_vela(const Graph& graph) {
  if (graph.is_compiled()) return "the model is already compiled, so Vela cannot see its work: use the original";
  return graph.has_external_tensors ? "Vela does not read external files: store the weights in the model" : "";
}

/// Vela's errors do not say whose fault they are, so it is tried again on a model that can have none.
inline Compilation blame(const Vela& vela, Compilation result, bool has_own_settings) {
  const Outcome trial = vela.compile(empty_model(), result.target, result.settings).outcome;
  if (trial.failure.empty()) result.refused = Refused::Model;
  if (!trial.has_given_up || !has_own_settings) return result;
  result.refused = Refused::Settings;
  return failed(result, "Vela does not take these settings" + last_words(trial.output));
}

inline void read_whole_model(const VelaOutput& output, const Model& model, Compilation& result) {
  const Csv summary(output.summary);
  result.failure = "";
  result.estimate = read_estimate(summary);
  result.footprint =
      read_footprint(summary, Database(output.database), output.outcome.output, output.compiled->bytes().size());
  result.switches = known(static_cast<double>(compiled_switches(data_of(*output.compiled).graph)));
  result.operators.resize(operator_count(model));
  for (const std::size_t index : Database(output.database).on_cpu()) result.operators[index].is_on_cpu = true;
  add_reasons(output.outcome.output, model, result.operators);
}

/// `output` is from a model with no other subgraph.
inline void read_first_subgraph(const VelaOutput& output, const Subgraph& graph, Compilation& result) {
  const Database database(output.database);
  const std::vector<Operation> operations = database.operations();
  const SramTimeline sram(database);
  add_cycles(operations, result.operators);
  for (CompiledOperator& op : std::span(result.operators).first(graph.operators.size())) op.is_measured = true;
  for (const Operation& operation : operations) {
    auto& bytes = result.operators[operation.source].sram_bytes;
    bytes = std::max(bytes.value_or(0), sram.bytes_during(operation));
  }
  result.footprint.peak = sram.peak(operations);
  restore_names(graph, result.footprint.peak.tensors);
}

/// Vela keeps the layers of the last subgraph only, and sums the cycles of all. So the first is compiled again, alone.
inline void read_several_subgraphs(const Vela& vela, const VelaOutput& whole, const Model& model, Compilation& result) {
  const std::vector<Subgraph>& graphs = data_of(model).graph.subgraphs;
  add_cycles(Database(whole.database).operations(), result.operators);
  for (CompiledOperator& op : std::span(result.operators).last(graphs.back().operators.size())) op.is_measured = true;

  const VelaOutput first = vela.compile(first_subgraph_alone(model), result.target, result.settings);
  const std::string fault = first.fault(graphs[0].operators.size());
  if (fault.empty()) read_first_subgraph(first, graphs[0], result);
  if (std::all_of(graphs.begin() + 1, graphs.end(), [](const Subgraph& graph) { return graph.is_start_up; })) {
    const NpuEstimate inference = fault.empty() ? read_estimate(Csv(first.summary)) : no_estimate(fault);
    result.estimate.cycles = inference.cycles;
    result.estimate.seconds = inference.seconds;
  }
}

inline Compilation compile(const Vela& vela, const Model& model, Compilation result, bool has_own_settings) {
  const VelaOutput output = vela.compile(with_plain_names(model), result.target, result.settings);
  if (const std::string fault = output.fault(operator_count(model)); !fault.empty()) {
    return output.outcome.has_given_up ? blame(vela, failed(result, fault), has_own_settings) : failed(result, fault);
  }
  read_whole_model(output, model, result);
  if (const std::vector<Subgraph>& graphs = data_of(model).graph.subgraphs; graphs.size() == 1) {
    read_first_subgraph(output, graphs[0], result);
  } else {
    read_several_subgraphs(vela, output, model, result);
  }

  const auto is_on_cpu = [](const CompiledOperator& op) { return op.is_on_cpu; };
  if (!result.operators.empty() && std::all_of(result.operators.begin(), result.operators.end(), is_on_cpu)) {
    result.estimate = no_estimate("all the work is on the CPU, which Vela does not estimate");
  } else if (!result.estimate.cycles.is_available()) {
    result.estimate = no_estimate(result.estimate.cycles.reason);
  }
  return result;
}

}  // namespace detail

/// Compiles a copy of the model in a temporary folder. If Vela is missing, fails or takes too long, the result says so.
inline Compilation compile_with_vela(const Model& model, const NpuTarget& target, const VelaOptions& options = {}) {
  using namespace detail;
  Compilation result{.target = target, .settings = options.settings};
  if (result.settings.system_config.empty()) result.settings.system_config = target.system_config;
  if (result.settings.memory_mode.empty()) result.settings.memory_mode = target.memory_mode;
  if (const std::string why = why_not_for_vela(data_of(model).graph); !why.empty()) return failed(result, why);
  const std::string program = find_program(options.program);
  if (program.empty()) {
    return failed(result, join({"Vela was not found as '", options.program, "': pipx install ethos-u-vela==5.2.0"}));
  }

  const Vela vela(program, options.time_limit, options.stop);
  const Outcome version = options.version.empty() ? vela.version() : Outcome{"", options.version};
  if (!version.failure.empty()) return failed(result, "Vela " + version.failure + last_words(version.output));
  result.vela_version = one_line(version.output).substr(0, 80);
  return compile(vela, model, result, options.settings != VelaSettings{});
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
