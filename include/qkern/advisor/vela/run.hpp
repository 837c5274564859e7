// One run of Vela: its command line, and the files that it leaves.
#pragma once

#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/vela/database.hpp>
#include <qkern/advisor/vela/process.hpp>
#include <qkern/advisor/vela/results.hpp>

#include <atomic>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// What one run of Vela left.
struct VelaOutput {
  Outcome outcome;
  std::string summary{};
  std::string database{};
  Result<Model> compiled = refusal({"there is none"});

  /// Why it is of no use for a model with that many operators, or "".
  [[nodiscard]] std::string fault(std::size_t operators) const {
    if (!outcome.failure.empty()) return "Vela " + outcome.failure + last_words(outcome.output);
    if (summary.empty()) return "Vela wrote no summary" + last_words(outcome.output);
    if (!Database(database).describes(operators)) return "this Vela's debug database is not that of version 5";
    return compiled.ok() ? "" : join({"the model that Vela wrote: ", compiled.status().message()});
  }
};

/// Runs a program that has been found, each time in a new folder.
class Vela {
 public:
  /// `stop` may be null.
  Vela(std::string program, double time_limit, const std::atomic<bool>* stop)
      : program_(std::move(program)), time_limit_(time_limit), stop_(stop) {}

  [[nodiscard]] Outcome version() const { return run({program_, "--version"}, TemporaryFolder()); }

  [[nodiscard]] VelaOutput compile(Bytes model, const NpuTarget& target, const VelaSettings& settings) const {
    const TemporaryFolder folder;
    if (!folder.exists()) return {no_folder()};
    Status written = write_file(folder.file("model.tflite"), model);
    if (written.ok() && settings.config) {
      written = write_file(folder.file("config.ini"), std::as_bytes(std::span(*settings.config)));
    }
    if (!written.ok()) return {{join({"could not be given its input: ", written.message()}), ""}};

    std::vector<std::string> command = {program_,
                                        "model.tflite",
                                        settings.config ? "--config=./config.ini" : "--config=Arm/vela.ini",
                                        join({"--accelerator-config=", target.name}),
                                        "--system-config=" + settings.system_config,
                                        "--memory-mode=" + settings.memory_mode,
                                        "--enable-debug-db",
                                        "--output-dir=" + folder.path()};
    if (settings.arena_cache_size) command.push_back(join({"--arena-cache-size=", *settings.arena_cache_size}));
    if (settings.optimises_size) command.emplace_back("--optimise=Size");
    Outcome outcome = run(command, folder);
    return {std::move(outcome), read_text(folder.file("model_summary_" + settings.system_config + ".csv")),
            read_text(folder.file("model_debug.xml")), read_model(folder.file("model_vela.tflite"))};
  }

 private:
  static Outcome no_folder() { return {"could not be given a temporary folder", ""}; }

  [[nodiscard]] Outcome run(const std::vector<std::string>& command, const TemporaryFolder& folder) const {
    return folder.exists() ? run_program(command, folder, time_limit_, stop_) : no_folder();
  }

  std::string program_;
  double time_limit_;
  const std::atomic<bool>* stop_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
