#include "arguments.hpp"

#include <qkern/advisor/npu_target.hpp>

#include <CLI/CLI.hpp>

#include <iostream>

namespace {

/// A whole number of bytes, with an optional unit. As in a linker script, K is 1024.
void add_size(CLI::App& app, const std::string& name, std::optional<std::int64_t>& bytes, const std::string& help) {
  constexpr std::int64_t most = std::int64_t{1} << 40U;  // The widest address of any Ethos-U.
  app.add_option(name, bytes, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(std::int64_t{0}, most).description(""))
      ->type_name("SIZE");
}

void add_board_options(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("The board. A SIZE is in bytes, or such as 256K or 2MiB");
  add_size(app, "--sram", arguments.sram, "Exit with 1 unless the model fits in this much SRAM");
  add_size(app, "--flash", arguments.flash, "Exit with 1 unless the compiled file fits in this much flash");

  app.option_defaults()->group("Vela's own options, which default to the target's profile");
  // An unset variable in a script must not silently stand for the default.
  const auto is_not_empty = [](const std::string& text) -> std::string { return text.empty() ? "it is empty" : ""; };
  app.add_option("--config", arguments.config, "Your own .ini file, in place of Arm/vela.ini")
      ->type_name("FILE")
      ->check(is_not_empty);
  app.add_option("--system-config", arguments.system_config, "One of its System_Config sections")
      ->type_name("NAME")
      ->check(is_not_empty);
  app.add_option("--memory-mode", arguments.memory_mode, "One of its Memory_Mode sections, such as Sram_Only")
      ->type_name("NAME")
      ->check(is_not_empty);
  add_size(app, "--arena-cache-size", arguments.arena_cache_size, "The SRAM that Vela may spend on speed");
  app.add_option("--optimise", arguments.optimise, "What Vela aims for")->check(CLI::IsMember({"Performance", "Size"}));
}

}  // namespace

std::variant<Arguments, Exit> parse_arguments(int count, char** words, Arguments defaults) {
  Arguments arguments = std::move(defaults);
  std::string targets;
  for (const auto& target : qkern::advisor::all_npu_targets) targets.append("\n  ") += target.name;

  CLI::App app("Will a TFLite model run on an Ethos-U NPU and fit the board, and how fast is it?", "qkern-advise");
  app.footer("Targets:" + targets +
             "\n\nWith no report named, it gives --compatibility.\n"
             "Exit status: 0 for a report, 1 if --require-npu or a budget is not met, 2 for bad input.");
  app.add_option("MODEL", arguments.model, "A .tflite file of up to 1 GiB. It is never changed")->required();
  app.add_option("--target", arguments.target, "One of those below")->required();
  app.add_flag("--compatibility", arguments.compatibility, "Report where each operator runs, and why");
  app.add_flag("--fit", arguments.fit, "Report the SRAM and flash that it needs. A budget implies this");
  app.add_flag("--performance", arguments.performance, "Report MACs and bytes, and Vela's cycles and memory");
  app.add_flag("--weight-formats", arguments.weight_formats, "Report each layer's error and size as int8 and int4");

  double share = 0;
  int clusters = 0;
  std::string out;
  const auto* prune = app.add_option("--prune", share, "Set this share of each layer's int8 weights to zero")
                          ->expected(0, 1)
                          ->default_str("0.5");
  const auto* cluster = app.add_option("--cluster", clusters, "Leave this many distinct int8 weights in each layer")
                            ->expected(0, 1)
                            ->default_str("32");
  const auto* write = app.add_option("--out", out, "Write the pruned or clustered copy to this file");
  app.add_flag("--details", arguments.details, "List every operator, with every reason");
  app.add_flag("--json", arguments.json, "Print JSON, and nothing else, on stdout");
  app.add_flag("--require-npu", arguments.require_npu, "Exit with 1 unless every operator runs on the NPU");
  auto* vela = app.add_option("--vela", arguments.vela, "Vela's path, or its name on PATH")->capture_default_str();
  app.add_flag("--no-vela", arguments.no_vela, "Start no other program, and place operators by the rules")
      ->excludes(vela);
  app.add_option("--time-limit", arguments.time_limit, "Seconds for each run of Vela")->capture_default_str();
  add_board_options(app, arguments);

  try {
    app.parse(count, words);
    if (*prune) arguments.prune = share;
    if (*cluster) arguments.clusters = clusters;
    if (*write) arguments.out = out;
    if (*write && !arguments.patches()) throw CLI::RequiresError("--out", "--prune or --cluster");
    if (*cluster && clusters == 0) throw CLI::ValidationError("clusters must be from 2 to 256, but is 0");
    if (!(arguments.time_limit > 0)) throw CLI::ValidationError("--time-limit must be above 0");
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return Exit::Reported;
  } catch (const CLI::ParseError& error) {
    std::cerr << "qkern-advise: " << qkern::advisor::printable(error.what()) << "\nSee --help.\n";
    return Exit::BadInput;
  }
  return arguments;
}
