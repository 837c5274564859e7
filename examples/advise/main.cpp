// qkern-advise: the advisor's collectors, on a .tflite file. See --help.
#include "arguments.hpp"
#include "parts.hpp"

#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/text.hpp>
#include <qkern/advisor/vela.hpp>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>

namespace {

namespace advisor = qkern::advisor;

Exit complain(const std::string& message) {
  std::fprintf(stderr, "qkern-advise: %s\n", advisor::printable(message).c_str());
  return Exit::BadInput;
}

std::atomic<bool> is_interrupted;
volatile std::sig_atomic_t interruption;

void interrupt(int signal) {
  interruption = signal;
  is_interrupted = true;
}

/// An interrupt first stops Vela and removes its folder, and only then ends this program.
advisor::Compilation compile(const advisor::Model& model, const advisor::NpuTarget& target,
                             const Arguments& arguments) {
  constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
  for (const int signal : signals) {
    if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  advisor::Compilation result =
      compile_with_vela(model, target, {arguments.vela, arguments.time_limit, &is_interrupted});
  for (const int signal : signals) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  if (is_interrupted) std::raise(interruption);
  return result;
}

advisor::Report collect(const advisor::Model& model, const advisor::NpuTarget& target,
                        const std::optional<advisor::Patch>& patch, const Arguments& arguments) {
  const bool names_another = arguments.performance || arguments.weight_formats || patch;
  const bool places = arguments.compatibility || arguments.require_npu || arguments.json || !names_another;
  const bool needs_vela = arguments.performance || patch || (places && !target.has_native_rules);
  const advisor::Compilation original = needs_vela ? compile(model, target, arguments) : advisor::Compilation{};

  advisor::Report report{arguments.model, target, model.warnings()};
  if (places) {
    report.compatibility =
        target.has_native_rules ? collect_compatibility(model, target) : collect_compatibility(model, original);
  }
  if (arguments.performance) report.performance = collect_performance(model, original);
  if (arguments.weight_formats || patch) report.weight_formats = weight_formats(model);
  if (patch) {
    // Where Vela has failed, it would fail again, and perhaps take the whole time limit to do so.
    const bool has_baseline = original.estimate.cycles.is_available();
    report.optimization = collect_optimization(patch->summary, original,
                                               has_baseline ? compile(patch->model, target, arguments) : original);
  }
  return report;
}

Exit run(const Arguments& arguments) {
  const auto target = advisor::parse_npu_target(arguments.target);
  if (!target.ok()) return complain(target.status().message());
  const auto model = advisor::read_model(arguments.model);
  if (!model.ok()) return complain(arguments.model + ": " + model.status().message());

  std::optional<advisor::Patch> patch;
  if (arguments.patches()) {
    const auto patched = patched_weights(*model, {arguments.prune.value_or(0), arguments.clusters.value_or(0)});
    if (!patched.ok()) return complain(patched.status().message());
    patch = *patched;
    const qkern::Status status = arguments.out ? write_model(patched->model, *arguments.out) : qkern::Status();
    if (!status.ok()) return complain(arguments.out.value_or("") + ": " + status.message());
  }

  const advisor::Report report = collect(*model, *target, patch, arguments);
  const std::string text = arguments.json ? json_text(report) : to_text(report);
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) return complain("the report cannot be written");
  if (!arguments.require_npu || !report.compatibility) return Exit::Reported;
  const auto elsewhere =
      std::ssize(report.compatibility->operators) - report.compatibility->count(advisor::Placement::Npu);
  if (elsewhere == 0) return Exit::Reported;
  complain("--require-npu: operators on the CPU or unchecked: " + std::to_string(elsewhere));
  return Exit::NotOnNpu;
}

}  // namespace

int main(int count, char** words) try {
  const advisor::VelaOptions vela;
  Arguments defaults;
  defaults.vela = vela.program;
  defaults.time_limit = vela.time_limit;
  const auto parsed = parse_arguments(count, words, defaults);
  const Arguments* arguments = std::get_if<Arguments>(&parsed);
  return static_cast<int>(arguments != nullptr ? run(*arguments) : std::get<Exit>(parsed));
} catch (const std::exception& error) {  // Such as running out of memory.
  std::fprintf(stderr, "qkern-advise: %s\n", error.what());
  return static_cast<int>(Exit::BadInput);
}
