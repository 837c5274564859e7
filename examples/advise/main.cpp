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
#include <utility>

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
                             advisor::VelaOptions options) {
  options.stop = &is_interrupted;
  constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
  for (const int signal : signals) {
    if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  advisor::Compilation result = compile_with_vela(model, target, options);
  for (const int signal : signals) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  if (is_interrupted) std::raise(interruption);
  return result;
}

qkern::Result<advisor::VelaSettings> vela_settings(const Arguments& arguments) {
  advisor::VelaSettings settings{.system_config = arguments.system_config,
                                 .memory_mode = arguments.memory_mode,
                                 .arena_cache_size = arguments.arena_cache_size,
                                 .optimises_size = arguments.optimise == "Size"};
  if (!arguments.config) return settings;
  const qkern::Result<std::string> text = advisor::read_vela_config(*arguments.config);
  if (!text.ok()) return text.status();
  settings.config = *text;
  return settings;
}

bool reports_placement(const Arguments& arguments) {
  const bool names_another = arguments.performance || arguments.weight_formats || arguments.patches();
  return arguments.compatibility || arguments.require_npu || arguments.json || arguments.reports_fit() ||
         !names_another;
}

/// `original` is the compilation of `model`. With a patch, it is the patched copy that must fit.
advisor::Report collect(const advisor::Model& model, const advisor::Compilation& original,
                        const std::optional<advisor::Patch>& patch, const Arguments& arguments) {
  const auto compile_again = [&](const advisor::Model& other, const advisor::VelaSettings& settings) {
    return compile(other, original.target,
                   {arguments.vela, arguments.time_limit, nullptr, settings, original.vela_version});
  };
  advisor::Report report{arguments.model, original.target, model.warnings()};
  if (reports_placement(arguments)) report.compatibility = collect_compatibility(model, original);
  if (arguments.performance) report.performance = collect_performance(model, original);
  if (arguments.weight_formats || patch) report.weight_formats = weight_formats(model);

  // Where Vela has failed, it would fail again, and perhaps take the whole time limit to do so.
  const advisor::Compilation last =
      patch && original.failure.empty() ? compile_again(patch->model, original.settings) : original;
  if (patch) report.optimization = collect_optimization(patch->summary, original, last);
  if (arguments.reports_fit()) {
    const advisor::Model& deployed = patch ? patch->model : model;
    const advisor::Budget budget{arguments.sram, arguments.flash};
    report.fit = collect_fit(deployed, last, budget);
    report.fit->trials = fit_trials(deployed, last, budget, compile_again, /*may_patch=*/!patch);
  }
  return report;
}

/// Says on stderr what is not met, since stdout may go to a file.
Exit check_requirements(const advisor::Report& report, const Arguments& arguments) {
  Exit status = Exit::Reported;
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (holds) return;
    complain(otherwise);
    status = Exit::NotMet;
  };
  if (arguments.require_npu && report.compatibility) {
    const advisor::Compatibility& placed = *report.compatibility;
    const auto elsewhere = std::ssize(placed.operators) - placed.count(advisor::Placement::Npu);
    require(!placed.is_refused_by_vela, "--require-npu: Vela does not compile the model");
    require(elsewhere == 0,
            "--require-npu: operators that are not known to run on this NPU: " + std::to_string(elsewhere));
  }
  if (report.fit) {
    for (const auto& [option, need] : {std::pair{"--sram", report.fit->sram}, {"--flash", report.fit->flash}}) {
      require(need.is_met(),
              option + (need.bytes.is_available() ? ": the model does not fit" : ": " + need.bytes.reason));
    }
  }
  return status;
}

Exit run(const Arguments& arguments) {
  const auto target = advisor::parse_npu_target(arguments.target);
  if (!target.ok()) return complain(target.status().message());
  const auto model = advisor::read_model(arguments.model);
  if (!model.ok()) return complain(arguments.model + ": " + model.status().message());
  const auto settings = vela_settings(arguments);
  if (!settings.ok()) return complain(arguments.config.value_or("") + ": " + settings.status().message());

  std::optional<advisor::Patch> patch;
  if (arguments.patches()) {
    const auto patched = patched_weights(*model, {arguments.prune.value_or(0), arguments.clusters.value_or(0)});
    if (!patched.ok()) return complain(patched.status().message());
    patch = *patched;
  }
  const bool runs_vela = !arguments.no_vela && (reports_placement(arguments) || arguments.performance || patch);
  const advisor::Compilation original =
      runs_vela ? compile(*model, *target, {arguments.vela, arguments.time_limit, nullptr, *settings})
                : advisor::without_vela(*target);
  if (original.refused == advisor::Refused::Settings) return complain(original.failure);
  if (patch && arguments.out) {
    const qkern::Status status = write_model(patch->model, *arguments.out);
    if (!status.ok()) return complain(*arguments.out + ": " + status.message());
  }

  const advisor::Report report = collect(*model, original, patch, arguments);
  const auto verbosity = arguments.details ? advisor::Verbosity::Details : advisor::Verbosity::Summary;
  const std::string text = arguments.json ? json_text(report) : to_text(report, verbosity);
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) return complain("the report cannot be written");
  return check_requirements(report, arguments);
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
