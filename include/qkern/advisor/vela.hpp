// Runs Arm's Vela compiler, the only source of cycles and NPU memory.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/vela/process.hpp>
#include <qkern/advisor/vela/results.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <string>

namespace qkern::inline QKERN_ISA::advisor {

/// How to run Vela.
struct VelaOptions {
  std::string program = "vela";             ///< A path, or a name to look for on PATH.
  double time_limit = 300;                  ///< In seconds, for each run.
  const std::atomic<bool>* stop = nullptr;  ///< Once it is true, Vela is killed. A signal handler may set it.
};

namespace detail {

inline Compilation failed(Compilation compilation, const std::string& failure) {
  compilation.failure = failure;
  compilation.estimate = no_estimate(failure);
  return compilation;
}

inline Compilation read_results(Compilation result, const Model& model, const TemporaryFolder& folder,
                                const std::string& log) {
  const std::string summary = read_text(folder.file(join({"model_summary_", result.target.system_config, ".csv"})));
  if (summary.empty()) return failed(result, "Vela wrote no summary" + last_words(log));
  const std::size_t count = operator_count(model);
  result.estimate = read_estimate(Csv(summary));
  result.operators = read_operators(read_text(folder.file("model_debug.xml")), count);
  result.failure = result.operators.size() == count ? "" : "this Vela's debug database is not that of version 5";
  if (result.failure.empty()) add_reasons(log, model, result.operators);

  const auto is_on_cpu = [](const CompiledOperator& op) { return op.is_on_cpu; };
  if (data_of(model).graph.is_compiled()) {
    result.estimate = no_estimate("the model is already compiled, so Vela cannot see its work: use the original");
  } else if (!result.operators.empty() && std::all_of(result.operators.begin(), result.operators.end(), is_on_cpu)) {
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
  Compilation result{.target = target};
  const std::string program = find_program(options.program);
  if (program.empty()) {
    return failed(result, join({"Vela was not found as '", options.program, "' (pipx install ethos-u-vela==5.2.0)"}));
  }
  const TemporaryFolder folder;
  if (!folder.exists()) return failed(result, "no temporary folder could be made for Vela");
  const auto run = [&](const std::vector<std::string>& command) {
    return run_program(command, folder, options.time_limit, options.stop);
  };

  Outcome outcome = run({program, "--version"});
  if (outcome.failure.empty()) {
    result.vela_version = one_line(outcome.output).substr(0, 80);
    if (const Status status = write_file(folder.file("model.tflite"), with_plain_names(model)); !status.ok()) {
      return failed(result, join({"Vela's copy of the model: ", status.message()}));
    }
    outcome = run({program, "model.tflite", "--config", "Arm/vela.ini", "--accelerator-config", target.name,
                   "--system-config", target.system_config, "--memory-mode", target.memory_mode, "--enable-debug-db",
                   "--output-dir", folder.path()});
  }
  if (!outcome.failure.empty()) return failed(result, "Vela " + outcome.failure + last_words(outcome.output));
  return read_results(result, model, folder, outcome.output);
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
