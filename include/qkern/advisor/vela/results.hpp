// Reads Vela's summary, and its warnings and errors.
#pragma once

#include <qkern/advisor/vela/database.hpp>
#include <qkern/advisor/vela/inputs.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline NpuEstimate read_estimate(const Csv& summary) {
  const auto figure = [&](std::initializer_list<const char*> columns, double unit, const char* if_zero) {
    double sum = 0;
    for (const char* column : columns) sum += summary.number(0, column);
    if (std::isnan(sum)) return unavailable(join({"Vela's summary has no ", *columns.begin()}));
    return sum > 0 ? known(sum * unit) : unavailable(if_zero);
  };
  const char* unused = "this memory mode puts nothing there";
  return {figure({"cycles_total"}, 1, "Vela counted no work on the NPU"),
          figure({"inference_time"}, 1, "Vela counted no work on the NPU"), figure({"sram_memory_used"}, 1024, unused),
          figure({"dram_memory_used"}, 1024, unused),
          figure({"off_chip_flash_memory_used", "on_chip_flash_memory_used"}, 1024, unused)};
}

inline Footprint read_footprint(const Csv& summary, const Database& database, std::string_view log,
                                std::size_t compiled_bytes) {
  Footprint footprint{.flash_bytes = known(static_cast<double>(compiled_bytes))};
  // Vela books the constants as on-chip flash when the memory mode puts them in SRAM.
  footprint.has_model_in_sram = log.find("Changing const_mem_area from Sram") != std::string_view::npos;
  const double summed_up = 1024 * summary.number(0, "sram_memory_used");
  // The summary says 0 where nothing runs on the NPU, though Vela has allocated the CPU's tensors.
  const double allocated = std::max(summed_up, static_cast<double>(database.end_of_sram()));
  footprint.sram_bytes = std::isnan(summed_up)
                             ? unavailable("Vela's summary has no sram_memory_used")
                             : known(allocated + (footprint.has_model_in_sram ? footprint.flash_bytes.value : 0));
  return footprint;
}

/// Vela's warnings name an operator by its type and its output, so one is given only where those leave no doubt.
inline void add_reasons(std::string_view log, const Model& model, std::vector<CompiledOperator>& operators) {
  constexpr std::string_view start = "Warning (supported operators) operator: ";
  std::map<std::string, std::string> reasons;
  for (std::size_t at = 0; (at = log.find(start, at)) != std::string_view::npos; ++at) {
    const std::string_view warning = between(log.substr(at), start, "\n\n");
    const std::string_view lines = between(warning, "Reason: ", "\nWarning");  // The values, and then the constraint.
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    std::string reason = one_line(lines.substr(0, end));
    if (const std::string rule = one_line(lines.substr(end)); !rule.empty())
      reason += (reason.ends_with('.') ? " " : ". ") + rule;
    const auto [entry, is_new] = reasons.emplace(warning.substr(0, warning.find('\n')), reason);
    if (!is_new && entry->second != reason) entry->second.clear();
  }
  for_each_operator(model, [&](const OperatorInfo& info, const Subgraph&, const Operator&) {
    CompiledOperator& op = operators[static_cast<std::size_t>(info.index)];
    const std::string name = info.name.empty() ? "<unnamed>" : plain_name(info.name);
    for (const char* suffix : {"", "_act"}) {  // That marks the result before a fused activation.
      const auto entry = reasons.find(join({info.type, ", ofm: '", name, suffix, "'"}));
      if (op.is_on_cpu && entry != reasons.end()) op.reason = entry->second;
    }
  });
}

/// The end of what a failed run printed, from its last error if it names one.
inline std::string last_words(std::string_view log) {
  constexpr std::size_t most = 300;
  const std::size_t error = log.rfind("Error");
  const std::size_t end = log.find_last_not_of(" \n");
  if (end == std::string_view::npos) return "";
  const std::size_t line_start = log.rfind('\n', error != std::string_view::npos ? error : end) + 1;
  return ": " + one_line(log.substr(line_start)).substr(0, most);
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
