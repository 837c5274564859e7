#pragma once

#include <qkern/advisor/figure.hpp>
#include <qkern/advisor/model.hpp>
#include <qkern/advisor/npu_target.hpp>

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

/// What Vela made of one operator. Its figures are sums over the operations that it was lowered to.
struct CompiledOperator {
  bool is_on_cpu = false;    ///< Then it has no figures.
  std::string reason{};      ///< Why, if Vela said.
  double cycles = 0;         ///< 0 if it left no operation of its own, or is not in the last subgraph.
  double npu_cycles = 0;     ///< Spent computing.
  double memory_cycles = 0;  ///< Spent on the busiest memory, at the same time.
  double macs = 0;           ///< As the NPU counts them.
};

/// What came of giving a model to Vela. The collectors take it, so that one run serves them all.
struct Compilation {
  NpuTarget target{};                         ///< What it was compiled for.
  std::string vela_version{};                 ///< "" if Vela did not run.
  std::string failure = "Vela was not run";   ///< Why there are no `operators`, or "".
  NpuEstimate estimate{};                     ///< Each figure that is unavailable says why.
  std::vector<CompiledOperator> operators{};  ///< One for each of the model's.
};

namespace detail {

/// Why a compilation says nothing on this model's operators, or "".
inline std::string why_no_operators(const Model& model, const Compilation& compilation) {
  if (!compilation.failure.empty()) return compilation.failure;
  return operator_count(model) == compilation.operators.size() ? "" : "the compilation is of another model";
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
