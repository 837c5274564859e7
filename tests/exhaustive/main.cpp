// Chooses the encodings and targets to sweep, and reports on each.
#include "exhaustive/sweep.hpp"
#include "support/exact.hpp"

#include <CLI/CLI.hpp>
#include <qkern/debug/compare.hpp>

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>
#include <thread>
#include <tuple>

namespace qkern::exhaustive {
namespace {

using Names = std::vector<std::string>;

struct Options {
  Names types;
  Names presets;
  Names targets;
  // A power of two has exact ties, 0.1 and 1/255 have inexact reciprocals, and the last has a subnormal one.
  std::vector<float> scales = {0.1f, 0.5f, 1.0f / 255, 2e38f};
  Coverage coverage{.targets = {}, .threads = std::max(std::thread::hardware_concurrency(), 1U)};
};

void describe(CLI::App& app, Options& options) {
  Names types;
  for (const test::Spec& type : test::specs) {
    if (type.type == DataType::Float32) continue;
    types.emplace_back(type.name);
    if (type.type == DataType::QAsymmS8 || !type.quantized()) options.types.emplace_back(type.name);
  }
  for (const PresetMatch& preset : detail::named_presets) options.presets.emplace_back(preset.name);
  for (const Target target : all_targets) {
    if (is_available(target)) options.targets.emplace_back(name(target));
  }
  app.option_defaults()->always_capture_default();
  app.add_option("--type", options.types, "The types to encode to")->check(CLI::IsMember(types));
  app.add_option("--preset", options.presets, "The rounding presets")->check(CLI::IsMember(options.presets));
  app.add_option("--target", options.targets, "The targets")->check(CLI::IsMember(options.targets));
  app.add_option("--scale", options.scales, "The scales. The 8-bit and 4-bit floats take only the first");
  app.add_option("--every", options.coverage.every, "Check one in this many chunks of 8,192 consecutive floats")
      ->check(CLI::PositiveNumber);
  app.add_option("--threads", options.coverage.threads, "The number of threads")->check(CLI::Range(1, 1024));
}

bool has(const Names& names, const char* name) { return std::find(names.begin(), names.end(), name) != names.end(); }

/// The parts of a rule that an encoding follows. Presets that agree in them need only one sweep.
auto mechanisms(const Encoding& encoding) {
  const test::Spec& type = test::spec_of(encoding.type);
  const bool is_e8m0 = encoding.type == DataType::Float8E8M0;
  const bool can_overflow = is_e8m0 || (type.is_mini_float() && type.bits == 8);
  const Rounding& rule = encoding.rule;
  return std::tuple(encoding.affine ? rule.scaling : Scaling{}, type.quantized() ? rule.ties : Ties{},
                    can_overflow ? rule.overflow : Overflow{}, is_e8m0 ? rule.exponent : ExponentRounding{});
}

/// An integer type takes every scale. A float is cast, and then takes the first scale if it can.
std::vector<std::optional<Affine>> parameters_for(const test::Spec& type, const std::vector<float>& scales) {
  if (type.is_mini_float()) return {std::nullopt, Affine{scales.at(0)}};
  if (!type.quantized()) return {std::nullopt};
  std::vector<std::optional<Affine>> result;
  for (const float scale : scales) result.emplace_back(Affine{scale, 1});  // Odd, so that adding it first would show.
  return result;
}

int run(Options& options) {
  for (const Target target : all_targets) {
    if (has(options.targets, name(target))) options.coverage.targets.push_back(target);
  }
  int passed = 0;
  int failed = 0;
  for (const test::Spec& type : test::specs) {
    if (!has(options.types, type.name)) continue;
    for (const std::optional<Affine> affine : parameters_for(type, options.scales)) {
      std::set<decltype(mechanisms({}))> swept;
      for (const PresetMatch& preset : detail::named_presets) {
        const Encoding encoding{type.type, affine, preset.rule};
        if (!has(options.presets, preset.name) || !swept.insert(mechanisms(encoding)).second) continue;
        std::cout << type.name << ", " << preset.name;
        if (affine) std::cout << ", scale " << affine->scale;
        const std::string miss = sweep(encoding, options.coverage);
        ++(miss.empty() ? passed : failed);
        std::cout << ": " << (miss.empty() ? "ok" : "FAILED: " + miss) << '\n' << std::flush;
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace qkern::exhaustive

int main(int argc, char** argv) try {
  CLI::App app("Encodes all 2^32 floats on each target, and compares the bytes with exact arithmetic.");
  qkern::exhaustive::Options options;
  qkern::exhaustive::describe(app, options);
  CLI11_PARSE(app, argc, argv);
  return qkern::exhaustive::run(options);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
