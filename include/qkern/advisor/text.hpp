// A report, for people.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/advice.hpp>
#include <qkern/advisor/columns.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

inline std::string type_of(const OperatorInfo& op) {
  return op.type == "CUSTOM" ? "CUSTOM:" + shortened(op.custom_code, 40) : op.type;
}

inline std::string macs_cell(Index macs, bool is_counted) { return is_counted ? cell(macs) : "not counted"; }

inline std::string by_vela(const std::string& version) {
  return version.empty() ? "" : ", with Vela " + printable(version);
}

inline std::string section(const Compatibility& found) {
  Columns table("rlrll", {"#", "Type", "MACs", "Placement", "Name"});
  int subgraph = 0;
  for (const OperatorPlacement& op : found.operators) {
    if (op.subgraph != subgraph) table.row({"", join({"subgraph ", subgraph = op.subgraph, ":"})});
    table.row(
        {join({op.index}), type_of(op), macs_cell(op.macs, op.is_counted), name(op.placement), shortened(op.name)});
    for (const std::string& reason : op.reasons) table.note(reason);
  }
  Columns totals("lrl");
  totals.row({"Operators on the NPU", cell(found.count(Placement::Npu))});
  totals.row({"Operators on the CPU", cell(found.count(Placement::Cpu))});
  totals.row({"Operators unchecked", cell(found.count(Placement::Unchecked))});
  const Figure share = found.mac_share(Placement::Cpu);
  totals.row({"MACs on the CPU", cell(share, percent), share.reason});
  totals.row({"NPU/CPU switches", cell(found.switches), found.switches.reason});
  return join({"\nCompatibility", found.is_from_vela ? by_vela(found.vela_version) : ", by the rules of Vela 5.2", "\n",
               table.text(), "\n", totals.text()});
}

inline std::string section(const Performance& found) {
  const bool has_cycles = found.npu.cycles.is_available();
  Columns table("rlrrrrrrl");
  std::vector<std::string> heading = {"#", "Type", "MACs", "Weight bytes"};
  if (has_cycles) heading.insert(heading.end(), {"Cycles", "Computing", "Memory", "MAC use"});
  table.row(heading);
  for (const LayerPerformance& layer : found.layers) {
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
  estimate("NPU time", found.npu.seconds, milliseconds);
  if (found.cpu_operators > 0) estimate("CPU cycles", cpu_cycles());
  estimate("SRAM bytes", found.npu.sram_bytes);
  estimate("DRAM bytes", found.npu.dram_bytes);
  estimate("Flash bytes", found.npu.flash_bytes);
  return join({"\nPerformance", by_vela(found.vela_version), "\n", table.text(), "\n", totals.text()});
}

inline std::string section(const std::vector<LayerFormats>& layers) {
  if (layers.empty()) return "\nWeight formats\n  No layer has weights that can be read.\n";
  Columns table("rllrrrrrrr", {"#", "Type", "Stored as", "Bytes", "int8 tensor", "int8 channel", "int8 block",
                               "int4 tensor", "int4 channel", "int4 block"});
  std::array<Index, 7> sums{};
  for (const LayerFormats& layer : layers) {
    std::vector<std::string> row = {join({layer.index}), type_of(layer), layer.stored_type, cell(layer.stored_bytes)};
    for (std::size_t i = 0; i < layer.formats.size() && i + 1 < sums.size(); ++i) {
      const std::string error = decibels(layer.formats[i].error);
      row.push_back(cell(layer.formats[i].packed_bytes) + std::string(error.size() < 6 ? 6 - error.size() : 1, ' ') +
                    error);
      sums[i + 1] += layer.formats[i].packed_bytes;
    }
    table.row(row);
    if (layer.formats.empty()) table.note("unavailable, and not in the total: " + layer.reason);
    if (!layer.formats.empty()) sums[0] += layer.stored_bytes;
  }
  std::vector<std::string> total = {"", "Total", "", cell(sums[0])};
  for (std::size_t i = 1; i < sums.size(); ++i) total.push_back(cell(sums[i]) + std::string(6, ' '));
  if (sums[0] > 0) table.row(total);
  return "\nWeight formats: packed bytes, then SQNR in dB\n" + table.text();
}

inline std::string section(const Optimization& found) {
  const PatchOptions& options = found.patch.options;
  Columns table("rlrrrr", {"#", "Type", "Weights", "Zeros", "Codes", "SQNR in dB"});
  for (const PatchedLayer& layer : found.patch.layers) {
    table.row({join({layer.index}), type_of(layer), cell(layer.weights),
               percent(static_cast<double>(layer.zeros) / static_cast<double>(layer.weights)),
               cell(layer.distinct_codes), decibels(layer.error)});
  }
  table.row({"", "Total", "", "", "", decibels(found.patch.error)});

  Columns gains("lrrrl", {"", "Original", "Optimized", "Improvement"});
  const auto compare = [&](const char* what, const Change& figure) {
    gains.row({what, cell(figure.original), cell(figure.optimized), cell(figure.improvement, percent),
               figure.improvement.reason});
  };
  compare("NPU cycles", found.cycles);
  compare("SRAM bytes", found.sram_bytes);
  compare("DRAM bytes", found.dram_bytes);
  compare("Flash bytes", found.flash_bytes);
  return join({"\nOptimization", options.prune > 0 ? ", " + percent(options.prune) + " pruned" : "",
               options.clusters > 0 ? ", " + counted(options.clusters, "cluster") : "", by_vela(found.vela_version),
               "\n", found.patch.layers.empty() ? "" : table.text() + '\n', gains.text()});
}

inline std::string section(const PipelineCompatibility& found) {
  Columns table("rlrl", {"#", "Stage", "Group", "Target"});
  int number = 0;
  for (const StagePlacement& stage : found.stages) {
    table.row({cell(++number), stage.name, cell(stage.group), qkern::name(stage.target)});
    if (!stage.reason.empty()) table.note(stage.reason);
  }
  return join({"\nCompatibility with ", qkern::name(found.target), "\n", table.text()});
}

inline std::string section(const PipelinePerformance& found) {
  Columns table("llrr", {"Group", "Target", "Bytes in and out", "Time"});
  for (const GroupTime& group : found.groups) {
    table.row({group.names, qkern::name(group.target), grouped(static_cast<double>(group.bytes)),
               milliseconds(group.seconds)});
  }
  table.row({"The whole plan", "", "", milliseconds(found.seconds)});
  return "\nPerformance, measured here\n" + table.text();
}

inline std::string section(const PipelineOptimization& found) {
  Columns table("lrrrrrr",
                {"Change", "Original", "Changed", "Improvement", "Bytes in and out", "SQNR in dB", "Largest error"});
  for (const Trial& trial : found.trials) {
    const Change& time = trial.seconds;
    std::vector<std::string> row = {describe(trial), cell(time.original, milliseconds),
                                    cell(time.optimized, milliseconds), cell(time.improvement, percent)};
    if (trial.error) {
      row.insert(row.end(), {grouped(static_cast<double>(trial.bytes)), decibels(*trial.error),
                             join({static_cast<float>(trial.error->max_error)})});
    }
    table.row(row);
    if (!time.optimized.is_available()) table.note(time.optimized.reason);
  }
  return "\nOptimization, measured here\n" + table.text();
}

inline std::string section(const std::vector<Advice>& all) {
  std::string text = all.empty() ? "" : "\nAdvice\n";
  for (const Advice& advice : all) text += "  - " + printable(advice.text) + '\n';
  return text;
}

}  // namespace detail

/// The report as aligned tables, and then its advice. Nothing in a model can put a control character in it.
inline std::string to_text(const Report& report) {
  using namespace detail;
  std::string text = printable(report.model) + " on " + report.target.name + '\n';
  for (const std::string& warning : all_warnings(report)) text += "Warning: " + printable(warning) + ".\n";
  if (report.compatibility) text += section(*report.compatibility);
  if (report.performance) text += section(*report.performance);
  if (report.weight_formats) text += section(*report.weight_formats);
  if (report.optimization) text += section(*report.optimization);
  return text + section(advise(report));
}

/// The same, for a pipeline.
inline std::string to_text(const PipelineReport& report) {
  using namespace detail;
  std::string text = "Pipeline\n";
  if (report.compatibility) text += section(*report.compatibility);
  if (report.performance) text += section(*report.performance);
  if (report.optimization) text += section(*report.optimization);
  return text + section(advise(report));
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
