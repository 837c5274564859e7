// Whether a compiled model fits a board's SRAM and flash. `try_to_fit` has a header of its own.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/tflite/weights.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// The bytes that a board can give to the model. What is left out has no limit.
struct Budget {
  std::optional<Index> sram_bytes{};   ///< For tensors and Vela's buffers.
  std::optional<Index> flash_bytes{};  ///< For the compiled file.
};

/// How much of one memory a model needs, and how much there is.
struct MemoryNeed {
  Figure bytes{};                 ///< See `Footprint`.
  std::optional<Index> budget{};  ///< If one was given.

  /// The bytes that are known to be over the budget, or 0.
  [[nodiscard]] double excess() const {
    return budget && bytes.value > static_cast<double>(*budget) ? bytes.value - static_cast<double>(*budget) : 0;
  }

  /// Whether it is known to be within any budget.
  [[nodiscard]] bool is_met() const { return !budget || (bytes.is_available() && excess() == 0); }
};

/// The SRAM that is in use while one operator runs.
struct LayerSram : OperatorInfo {
  Figure sram_bytes{};  ///< Of tensors and buffers, without the compiled file.
};

/// A change that was compiled, in search of one that fits.
struct FitTrial {
  std::string options{};         ///< Those to add, such as "--optimise Size". All but a patch's are Vela's too.
  bool changes_weights = false;  ///< Whether they prune or cluster, which may cost accuracy.
  MemoryNeed sram{};             ///< With the change.
  MemoryNeed flash{};            ///< With the change.
  Figure cycles{};               ///< On the NPU, with the change.
  SramPeak peak{};               ///< With the change.

  /// Whether it meets the budget.
  [[nodiscard]] bool fits() const { return sram.is_met() && flash.is_met(); }
};

/// What a model needs of a board, as Vela compiles it.
struct Fit {
  std::string vela_version{};         ///< "" if Vela did not run.
  std::string system_config{};        ///< What it was compiled for.
  std::string memory_mode{};          ///< The same.
  MemoryNeed sram{};                  ///< At its peak.
  MemoryNeed flash{};                 ///< The compiled file.
  Figure dram_bytes{};                ///< Vela's figure, which has no budget.
  Figure cycles{};                    ///< On the NPU, for the trials to be compared with.
  bool has_model_in_sram = false;     ///< Then `sram` includes the compiled file.
  bool has_float_weights = false;     ///< Then quantizing would shrink the file.
  bool has_nested_subgraphs = false;  ///< Some run within an inference, and `sram` is for the largest alone.
  SramPeak peak{};                    ///< What makes the peak.
  std::vector<LayerSram> layers{};    ///< One for each operator, in order.
  std::vector<FitTrial> trials{};     ///< From `try_to_fit`. If one fits, it is the last.

  /// Whether it is known to meet the budget.
  [[nodiscard]] bool fits() const { return sram.is_met() && flash.is_met(); }
  /// Whether it is known not to.
  [[nodiscard]] bool is_too_large() const { return sram.excess() > 0 || flash.excess() > 0; }
};

/// Compares what Vela allocated with a budget. Of a model that is already compiled, only the flash is known.
inline Fit collect_fit(const Model& model, const Compilation& compilation, const Budget& budget = {}) {
  using namespace detail;
  const Footprint& footprint = compilation.footprint;
  const bool is_compiled = data_of(model).graph.is_compiled();
  Fit fit{.vela_version = compilation.vela_version,
          .system_config = compilation.settings.system_config,
          .memory_mode = compilation.settings.memory_mode,
          .sram = {footprint.sram_bytes, budget.sram_bytes},
          .flash = {is_compiled ? known(static_cast<double>(model.bytes().size())) : footprint.flash_bytes,
                    budget.flash_bytes},
          .dram_bytes = compilation.estimate.dram_bytes,
          .cycles = compilation.estimate.cycles,
          .has_model_in_sram = footprint.has_model_in_sram,
          .peak = footprint.peak};
  for (const Weights& weights : find_weights(model))
    fit.has_float_weights = fit.has_float_weights || weights.tensor->is_float();

  const std::string failure = why_no_operators(model, compilation);
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph&, const Operator&) {
    fit.has_nested_subgraphs = fit.has_nested_subgraphs || (info.subgraph > 0 && !info.is_start_up);
    const auto sram_bytes = [&] {
      if (!failure.empty()) return unavailable(failure);
      if (info.subgraph > 0) return unavailable("it is known for the first subgraph only");
      const std::optional<Index> bytes = compilation.operators[static_cast<std::size_t>(info.index)].sram_bytes;
      return bytes ? known(static_cast<double>(*bytes)) : unavailable("Vela merged it into a neighbour, or removed it");
    };
    fit.layers.push_back({info, sram_bytes()});
  });
  return fit;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
