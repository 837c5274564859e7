#pragma once

#include <qkern/advisor/figure.hpp>
#include <qkern/advisor/model.hpp>
#include <qkern/advisor/npu_target.hpp>
#include <qkern/advisor/vela_settings.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// Vela's estimates for the part of a model that runs on the NPU. Work on the CPU is never in them.
struct NpuEstimate {
  Figure cycles{};       ///< For one inference.
  Figure seconds{};      ///< Those cycles at the target's clock.
  Figure sram_bytes{};   ///< At its peak.
  Figure dram_bytes{};   ///< At its peak.
  Figure flash_bytes{};  ///< On the chip and off it.
};

/// What Vela made of one operator. Its cycles are sums over the operations that it was lowered to.
struct CompiledOperator {
  bool is_on_cpu = false;             ///< Then it has no cycles.
  std::string reason{};               ///< Why, if Vela said.
  bool is_measured = false;           ///< Vela gives figures only for the layers of the first and the last subgraph.
  double cycles = 0;                  ///< 0 if it left no operation of its own.
  double npu_cycles = 0;              ///< Spent computing.
  double memory_cycles = 0;           ///< Spent on the busiest memory, at the same time.
  double weight_cycles = 0;           ///< The part of those that reads weights, where nothing takes longer.
  double macs = 0;                    ///< As the NPU counts them.
  std::optional<Index> sram_bytes{};  ///< The most that are in use while it runs, if it is in the first subgraph.
};

/// A tensor that takes up SRAM.
struct LiveTensor {
  std::string name{};             ///< The model's name for it, or Vela's if Vela made it. It may hold any bytes.
  Index bytes = 0;                ///< As Vela lays it out, which may be a few rows at a time.
  bool is_weight_buffer = false;  ///< It is a copy of some weights, which Vela makes for speed.
  bool is_float = false;          ///< Then only the CPU uses it.
};

/// The moment of the first subgraph at which the most SRAM is in use.
struct SramPeak {
  std::vector<int> operators{};       ///< Those that run then. Vela may interleave several.
  std::vector<LiveTensor> tensors{};  ///< Those that are in SRAM then, the largest first.
};

/// What a compiled model needs of a board. Unlike `NpuEstimate`, it covers the operators on the CPU too.
struct Footprint {
  Figure sram_bytes{};             ///< Vela's allocation, and the compiled file if that lies in SRAM.
  Figure flash_bytes{};            ///< The size of the compiled file.
  bool has_model_in_sram = false;  ///< The memory mode gives the NPU no other memory, as Sram_Only does.
  SramPeak peak{};                 ///< Empty if it is not known, or if nothing is in SRAM.
};

/// What Vela would not take.
enum class Refused : std::uint8_t {
  Nothing,   ///< It compiled the model, or failed for a reason of its own, such as the time limit.
  Model,     ///< It stopped with an error or crashed on this model, though it works with these settings.
  Settings,  ///< It compiles no model with these settings.
};

/// What came of giving a model to Vela. The collectors take it, so that one run serves them all.
struct Compilation {
  NpuTarget target{};                         ///< What it was compiled for.
  std::string vela_version{};                 ///< "" if Vela did not run.
  std::string failure = "Vela was not run";   ///< Why there are no `operators`, or "".
  NpuEstimate estimate{};                     ///< Each figure that is unavailable says why.
  std::vector<CompiledOperator> operators{};  ///< One for each of the model's.
  VelaSettings settings{};                    ///< With the target's profile filled in.
  Refused refused = Refused::Nothing;         ///< Whose fault the `failure` is.
  Figure switches{};                          ///< Between the NPU and the CPU, in the compiled model.
  Footprint footprint{};                      ///< Each figure that is unavailable says why.
};

/// Compiles a model for the same target with those settings, as `compile_with_vela` does.
using Compile = std::function<Compilation(const Model&, const VelaSettings&)>;

namespace detail {

/// Why a compilation says nothing on this model's operators, or "".
inline std::string why_no_operators(const Model& model, const Compilation& compilation) {
  if (!compilation.failure.empty()) return compilation.failure;
  return operator_count(model) == compilation.operators.size() ? "" : "the compilation is of another model";
}

inline NpuEstimate no_estimate(const std::string& reason) {
  const Figure none = unavailable(reason);
  return {none, none, none, none, none};
}

inline Compilation failed(Compilation compilation, const std::string& failure) {
  compilation.failure = failure;
  compilation.estimate = no_estimate(failure);
  compilation.switches = compilation.footprint.sram_bytes = compilation.footprint.flash_bytes = unavailable(failure);
  return compilation;
}

}  // namespace detail

/// Stands for a compilation where Vela is not to be run. Each figure says so.
inline Compilation without_vela(const NpuTarget& target) {
  return detail::failed({.target = target}, "Vela was not run");
}

}  // namespace qkern::inline QKERN_ISA::advisor
