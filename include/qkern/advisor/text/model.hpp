// The sections on where a model runs, what it needs, and how fast it is.
#pragma once

#include <qkern/advisor/advice/fit.hpp>
#include <qkern/advisor/text/parts.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline std::string operator_table(const Compatibility& found) {
  Columns table("rlrll", {"#", "Type", "MACs", "Placement", "Name"});
  int subgraph = 0;
  for (const OperatorPlacement& op : found.operators) {
    if (op.subgraph != subgraph)
      table.row({"", join({"subgraph ", subgraph = op.subgraph, op.is_start_up ? ", at start-up:" : ":"})});
    table.row(
        {join({op.index}), type_of(op), macs_cell(op.macs, op.is_counted), name(op.placement), shortened(op.name)});
    for (const std::string& reason : op.reasons) table.note(reason);
  }
  return table.text() + '\n';
}

inline std::string cause_table(const Compatibility& found) {
  const std::vector<Cause> causes = find_causes(found);
  if (causes.empty()) return "";
  const std::size_t shown = std::min(causes.size(), most_listed);
  Columns table("rrll", {"Operators", "MACs", "Placement", "Cause"});
  for (const Cause& cause : std::span(causes).first(shown)) {
    table.row({cell(std::ssize(cause.operators)), macs_cell(cause.macs, cause.is_counted),
               name(cause.obstacle == Obstacle::Unchecked ? Placement::Unchecked : Placement::Cpu), cause.text});
  }
  return table.text() + rest_of(shown, causes.size(), "cause") + '\n';
}

inline std::string section(const Compatibility& found, Verbosity verbosity) {
  Columns totals("lrl");
  totals.row({"Operators on the NPU", cell(found.count(Placement::Npu))});
  totals.row({"Operators on the CPU", cell(found.count(Placement::Cpu))});
  totals.row({"Operators unchecked", cell(found.count(Placement::Unchecked))});
  const Figure share = found.mac_share(Placement::Cpu);
  totals.row({"MACs on the CPU", cell(share, percent), share.reason});
  const bool is_least = !found.is_from_vela && found.switches.value > 0;
  totals.row({"NPU/CPU switches", cell(found.switches), is_least ? "at the least" : found.switches.reason});
  const bool is_failure_news = !found.vela_failure.empty() && !found.is_refused_by_vela;
  return join({"\nCompatibility", found.is_from_vela ? by_vela(found.vela_version) : ", by the rules of Vela 5.2",
               is_failure_news ? " (" + printable(found.vela_failure) + ")" : "", "\n",
               verbosity == Verbosity::Details ? operator_table(found) : cause_table(found), totals.text()});
}

inline std::string peak_table(const SramPeak& peak, Verbosity verbosity) {
  if (peak.operators.empty()) return "";
  const std::size_t shown =
      verbosity == Verbosity::Details ? peak.tensors.size() : std::min(peak.tensors.size(), most_listed);
  Columns table("rl", {"Bytes", "In SRAM at the peak, during " + listed(peak.operators)});
  for (const LiveTensor& tensor : std::span(peak.tensors).first(shown))
    table.row({cell(tensor.bytes), label_of(tensor)});
  return '\n' + table.text() + rest_of(shown, peak.tensors.size(), "tensor");
}

inline std::string trial_table(const std::vector<FitTrial>& trials) {
  Columns table("lrrrl", {"Tried with", "SRAM bytes", "Flash bytes", "NPU cycles"});
  for (const FitTrial& trial : trials) {
    table.row({trial.options, cell(trial.sram.bytes), cell(trial.flash.bytes), cell(trial.cycles),
               trial.fits() ? "fits" : "does not fit"});
  }
  return trials.empty() ? "" : '\n' + table.text();
}

inline std::string section(const Fit& fit, Verbosity verbosity) {
  Columns totals("lrrl", {"", "Needed", "Budget"});
  const auto row = [&](const char* what, const MemoryNeed& need, const char* remark) {
    totals.row({what, cell(need.bytes), need.budget ? cell(*need.budget) : "-",
                need.bytes.is_available() ? remark : need.bytes.reason});
  };
  row("SRAM bytes", fit.sram, fit.has_model_in_sram ? "with the compiled file, which this mode keeps in SRAM" : "");
  row("Flash bytes", fit.flash, "the compiled file");
  if (fit.dram_bytes.is_available()) row("DRAM bytes", {fit.dram_bytes}, "");

  Columns layers("rlrl", {"#", "Type", "SRAM bytes"});
  std::vector<double> costs;
  for (const LayerSram& layer : fit.layers) costs.push_back(layer.sram_bytes.value);
  const std::set<std::size_t> shown = shown_layers(costs, verbosity);
  for (const std::size_t position : shown) {
    const LayerSram& layer = fit.layers[position];
    layers.row({join({layer.index}), type_of(layer), cell(layer.sram_bytes), layer.sram_bytes.reason});
  }
  const bool has_run = !fit.vela_version.empty();
  return join({"\nFit", has_run ? printable(join({", for ", fit.system_config, " and ", fit.memory_mode})) : "",
               by_vela(fit.vela_version), "\n", totals.text(), peak_table(fit.peak, verbosity),
               fit.peak.tensors.empty() ? "" : '\n' + layers.text() + rest_of(shown.size(), fit.layers.size(), "layer"),
               trial_table(fit.trials)});
}

inline std::string layer_table(const Performance& found, Verbosity verbosity) {
  const bool has_cycles = found.npu.cycles.is_available();
  Columns table("rlrrrrrrl");
  std::vector<std::string> heading = {"#", "Type", "MACs", "Weight bytes"};
  if (has_cycles) heading.insert(heading.end(), {"Cycles", "Computing", "Memory", "MAC use"});
  table.row(heading);
  std::vector<double> costs;
  for (const LayerPerformance& layer : found.layers) {
    costs.push_back(has_cycles ? layer.cycles.value : static_cast<double>(std::max(layer.macs, layer.weight_bytes)));
  }
  const std::set<std::size_t> shown = shown_layers(costs, verbosity);
  for (const std::size_t position : shown) {
    const LayerPerformance& layer = found.layers[position];
    std::vector<std::string> row = {join({layer.index}), type_of(layer), macs_cell(layer.macs, layer.is_counted),
                                    cell(layer.weight_bytes)};
    const auto part = [](const Figure& figure, Format format) {
      return figure.is_available() ? format(figure.value) : "-";
    };
    if (has_cycles) {
      row.insert(row.end(), {cell(layer.cycles), part(layer.npu_cycles, grouped), part(layer.memory_cycles, grouped),
                             part(layer.mac_use, percent), layer.cycles.reason});
    }
    table.row(row);
  }
  return table.text() + rest_of(shown.size(), found.layers.size(), "layer");
}

inline std::string section(const Performance& found, Verbosity verbosity) {
  Columns totals("lrl");
  const auto estimate = [&](const char* what, const Figure& figure, Format format = grouped) {
    totals.row({what, cell(figure, format), figure.reason});
  };
  const Index left_out = found.uncounted_operators;
  totals.row({"MACs", macs_cell(found.macs, found.macs > 0 || left_out == 0),
              left_out > 0 ? "it leaves out " + counted(left_out, "uncounted operator") : ""});
  totals.row({"Weight bytes", cell(found.weight_bytes)});
  totals.row({"Peak activation bytes", cell(found.peak_activation_bytes)});
  estimate("NPU cycles", found.npu.cycles);
  if (found.npu.cycles.is_available()) {  // Otherwise the rest have the same reason.
    estimate("NPU time", found.npu.seconds, milliseconds);
    if (found.cpu_operators > 0) estimate("CPU cycles", cpu_cycles());
    estimate("SRAM bytes", found.npu.sram_bytes);
    estimate("DRAM bytes", found.npu.dram_bytes);
    estimate("Flash bytes of NPU weights", found.npu.flash_bytes);
  }
  return join({"\nPerformance", by_vela(found.vela_version), "\n", layer_table(found, verbosity), "\n", totals.text()});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
