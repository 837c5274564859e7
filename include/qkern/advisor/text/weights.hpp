// The sections on smaller weights.
#pragma once

#include <qkern/advisor/optimization.hpp>
#include <qkern/advisor/text/parts.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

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

}  // namespace qkern::inline QKERN_ISA::advisor::detail
