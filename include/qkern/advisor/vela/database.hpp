// Reads the debug database of Vela 5, which ties each scheduled operation to one of the model's operators.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/vela/csv.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// One step of Vela's schedule.
struct Operation {
  std::size_t source = 0;  // The index of the operator that it came from.
  double time = 0;         // It runs from this tick to the next. Interleaved operations have the same one.
  double cycles = 0;
  double npu_cycles = 0;
  double memory_cycles = 0;
  double weight_cycles = 0;
  double macs = 0;
};

/// It borrows the text.
class Database {
 public:
  explicit Database(std::string_view text) : text_(text) {
    const Csv sources = table("source");
    for (std::size_t row = 0; row < sources.rows(); ++row) {  // Those with a key are the file's, in order.
      if (sources.number(row, "ext_key") >= 0) index_of_.emplace(sources.cell(row, "id"), index_of_.size());
    }
  }

  [[nodiscard]] Csv table(const char* name) const {
    return Csv(between(text_, join({"<table name=\"", name, "\">\n<![CDATA[\n"}), "]]>"));
  }

  /// Whether it has the tables of version 5, for a model with that many operators.
  [[nodiscard]] bool describes(std::size_t operators) const {
    return index_of_.size() == operators && text_.find("<table name=\"perf\">") != std::string_view::npos;
  }

  /// The indices of the operators that are left to the CPU.
  [[nodiscard]] std::vector<std::size_t> on_cpu() const {
    std::vector<std::size_t> indices;
    const Csv lowered = table("optimised");
    for (std::size_t row = 0; row < lowered.rows(); ++row) {
      const auto source = index_of_.find(lowered.cell(row, "source_id"));
      if (source != index_of_.end() && lowered.cell(row, "operator") == "Passthrough")
        indices.push_back(source->second);
    }
    return indices;
  }

  /// The highest address that any subgraph's tensors reach there.
  [[nodiscard]] std::uint32_t end_of_sram() const {
    std::uint32_t end = 0;
    const Csv tensors = table("tensors");
    for (std::size_t row = 0; row < tensors.rows(); ++row) {
      if (tensors.cell(row, "memory") == "Sram") end = std::max(end, tensors.hexadecimal(row, "end_address"));
    }
    return end;
  }

  /// Those of the last subgraph, since each subgraph overwrites the tables. The two have the same rows.
  [[nodiscard]] std::vector<Operation> operations() const {
    std::vector<Operation> all;
    const Csv costs = table("perf");
    const Csv details = table("perf_debug");
    for (std::size_t row = 0; row < costs.rows(); ++row) {
      const auto source = index_of_.find(costs.cell(row, "source_id"));
      if (source == index_of_.end()) continue;
      const auto count = [&](const Csv& rows, std::string_view column) {
        return std::fmax(0, rows.number(row, column));
      };
      Operation operation{.source = source->second,
                          .time = count(details, "time_index"),
                          .cycles = count(costs, "op_cycles"),
                          .npu_cycles = count(costs, "npu_cycles"),
                          .macs = count(costs, "mac_count")};
      for (const std::string memory : {"Sram", "Dram", "OnChipFlash", "OffChipFlash"}) {
        const double busy = count(costs, memory + "_ac");
        if (busy <= operation.memory_cycles) continue;
        operation.memory_cycles = busy;
        // Pruning does not shrink the biases, which a U85 reads on a slow channel of their own.
        const double weights = count(details, memory + "Weights_ac");
        const double others = std::max(count(details, memory + "Scales_ac"), count(details, memory + "FeatureMap_ac"));
        operation.weight_cycles = weights > others ? weights : 0;
      }
      all.push_back(operation);
    }
    return all;
  }

 private:
  std::string_view text_;
  std::map<std::string_view, std::size_t> index_of_;
};

inline void add_cycles(const std::vector<Operation>& operations, std::vector<CompiledOperator>& operators) {
  for (const Operation& operation : operations) {
    CompiledOperator& op = operators[operation.source];
    op.cycles += operation.cycles;
    op.npu_cycles += operation.npu_cycles;
    op.memory_cycles += operation.memory_cycles;
    op.weight_cycles += operation.weight_cycles;
    op.macs += operation.macs;
  }
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
