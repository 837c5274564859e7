#include "arguments.hpp"

#include <qkern/advisor/npu_target.hpp>

#include <CLI/CLI.hpp>

#include <iostream>

std::variant<Arguments, Exit> parse_arguments(int count, char** words, Arguments defaults) {
  Arguments arguments = std::move(defaults);
  std::string targets;
  for (const auto& target : qkern::advisor::all_npu_targets) targets.append("\n  ") += target.name;

  CLI::App app("Will a TFLite model run on an Ethos-U NPU, how fast, and what would optimizing gain?", "qkern-advise");
  app.footer("Targets:" + targets +
             "\n\nWith no report named, it gives --compatibility.\n"
             "Exit status: 0 for a report, 1 if --require-npu is not met, 2 for bad input.");
  app.add_option("MODEL", arguments.model, "A .tflite file of up to 1 GiB. It is never changed")->required();
  app.add_option("--target", arguments.target, "One of those below")->required();
  app.add_flag("--compatibility", arguments.compatibility, "Report where each operator runs, and why");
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
  app.add_flag("--json", arguments.json, "Print JSON, and nothing else, on stdout");
  app.add_flag("--require-npu", arguments.require_npu, "Exit with 1 if any operator is on the CPU or unchecked");
  app.add_option("--vela", arguments.vela, "Vela's path, or its name on PATH")->capture_default_str();
  app.add_option("--time-limit", arguments.time_limit, "Seconds for each run of Vela")->capture_default_str();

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
