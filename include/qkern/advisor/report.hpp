#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/compatibility.hpp>
#include <qkern/advisor/fit.hpp>
#include <qkern/advisor/optimization.hpp>
#include <qkern/advisor/performance.hpp>

#include <optional>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// All that was collected on one model for one target: what `verdict`, `advise`, `to_text` and `to_json` take.
struct Report {
  std::string model{};                                        ///< What to call the model.
  NpuTarget target{};                                         ///< What it is for.
  std::vector<std::string> warnings{};                        ///< From `Model::warnings`.
  std::optional<Compatibility> compatibility{};               ///< From `collect_compatibility`.
  std::optional<Performance> performance{};                   ///< From `collect_performance`.
  std::optional<std::vector<LayerFormats>> weight_formats{};  ///< From `collect_weight_formats`.
  std::optional<Optimization> optimization{};                 ///< From `collect_optimization`.
  std::optional<Fit> fit{};                                   ///< From `collect_fit`.
};

namespace detail {

inline std::vector<std::string> all_warnings(const Report& report) {
  std::vector<std::string> all = report.warnings;
  if (report.optimization) {
    for (const std::string& warning : report.optimization->patch.warnings) all.push_back(warning);
  }
  return all;
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
