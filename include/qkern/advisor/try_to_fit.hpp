// Searches for a change that brings a model under its budget. Each is compiled, so none is a guess.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/fit.hpp>
#include <qkern/advisor/patch.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

/// The options that turn `given` into `changed`.
inline std::string added_options(const VelaSettings& given, const VelaSettings& changed) {
  std::string text;
  if (changed.memory_mode != given.memory_mode) text += " --memory-mode " + changed.memory_mode;
  if (changed.arena_cache_size && changed.arena_cache_size != given.arena_cache_size) {
    text += join({" --arena-cache-size ", *changed.arena_cache_size});
  }
  if (changed.optimises_size && !given.optimises_size) text += " --optimise Size";
  return text;
}

/// Settings that may need less SRAM, from the one that costs least. Another memory mode comes last: it needs a port.
inline std::vector<VelaSettings> thriftier_settings(const Compilation& given, Index sram_budget) {
  std::vector<VelaSettings> all;
  const auto add_both_strategies = [&](VelaSettings settings, Index arena_bytes) {
    VelaSettings capped = settings;
    capped.arena_cache_size = arena_bytes;
    if (arena_bytes >= 0 && capped != given.settings) all.push_back(capped);
    settings.optimises_size = true;
    if (settings != given.settings) all.push_back(settings);
  };
  const Footprint& footprint = given.footprint;
  add_both_strategies(
      given.settings,
      sram_budget - (footprint.has_model_in_sram ? static_cast<Index>(footprint.flash_bytes.value) : 0));
  // The profile's mode puts the least in SRAM. A user's own file may not have it.
  if (!given.settings.config && !given.settings.memory_mode.starts_with(given.target.memory_mode)) {
    VelaSettings moved = given.settings;
    moved.memory_mode = given.target.memory_mode;
    add_both_strategies(moved, sram_budget);
  }
  return all;
}

}  // namespace detail

/// The patches that are tried for flash, from the one that changes the weights least.
inline constexpr std::array<PatchOptions, 3> ever_coarser_patches = {{{0, 32}, {0, 16}, {0.5, 16}}};

/// Tries up to four of Vela's settings for SRAM, and then each patch for flash, until a trial fits.
inline std::vector<FitTrial> try_to_fit(const Model& model, const Compilation& given, const Budget& budget,
                                        const Compile& compile,
                                        std::span<const PatchOptions> patches = ever_coarser_patches) {
  using namespace detail;
  const Fit start = collect_fit(model, given, budget);
  if (!given.failure.empty() || !start.is_too_large()) return {};

  std::vector<FitTrial> trials;
  Compilation best = given;  // The one with the least SRAM.
  const auto attempt = [&](const Model& candidate, const VelaSettings& settings, const std::string& patch_options) {
    const Compilation result = compile(candidate, settings);
    if (!result.failure.empty()) return;
    const Footprint& footprint = result.footprint;
    trials.push_back({(added_options(given.settings, settings) + patch_options).erase(0, 1),
                      !patch_options.empty(),
                      {footprint.sram_bytes, budget.sram_bytes},
                      {footprint.flash_bytes, budget.flash_bytes},
                      result.estimate.cycles,
                      footprint.peak});
    if (patch_options.empty() && footprint.sram_bytes.value < best.footprint.sram_bytes.value) best = result;
  };
  const auto best_sram = [&] { return MemoryNeed{best.footprint.sram_bytes, budget.sram_bytes}; };

  for (const VelaSettings& settings : thriftier_settings(given, budget.sram_bytes.value_or(0))) {
    if (!best_sram().is_met()) attempt(model, settings, "");
  }
  const bool weights_matter = !MemoryNeed{best.footprint.flash_bytes, budget.flash_bytes}.is_met() ||
                              (!best_sram().is_met() && best.footprint.has_model_in_sram);
  for (const PatchOptions& options : patches) {
    if (!weights_matter || (!trials.empty() && trials.back().fits())) break;
    const Result<Patch> patch = patch_weights(model, options);
    if (!patch.ok() || patch->summary.layers.empty()) break;
    attempt(patch->model, best.settings,
            join({options.prune > 0 ? join({" --prune ", static_cast<float>(options.prune)}) : "",
                  options.clusters > 0 ? join({" --cluster ", options.clusters}) : ""}));
  }
  return trials;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
