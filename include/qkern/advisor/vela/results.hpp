// Reads what Vela 5 writes: its summary, its debug database and its warnings. Columns are found by name.
#pragma once

#include <qkern/advisor/compilation.hpp>
#include <qkern/advisor/model.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Vela does not escape the names that it prints, so it is given only names that need no escaping.
constexpr char plain(char c) {
  const bool is_alphanumeric = (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
  return is_alphanumeric || c == '/' || c == ':' || c == ';' || c == '.' ? c : '_';
}

inline std::vector<std::byte> with_plain_names(const Model& model) {
  std::vector<std::byte> copy(model.bytes().begin(), model.bytes().end());
  for (const Subgraph& graph : data_of(model).graph.subgraphs) {
    for (const Tensor& tensor : graph.tensors) {
      for (std::byte& byte : in_copy(copy, model, std::as_bytes(std::span(tensor.name)))) {
        byte = static_cast<std::byte>(plain(static_cast<char>(byte)));
      }
    }
  }
  return copy;
}

/// What follows the first `start`, up to `end` or the end. It is empty if there is no `start`.
inline std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
  const std::size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find(end));
}

/// The words of `text`, on one line.
inline std::string one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!is_space || (!line.empty() && line.back() != ' ')) line += is_space ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

/// A header and rows, whose cells hold no commas. It borrows the text.
class Csv {
 public:
  explicit Csv(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      if (!line.empty()) lines_.push_back(split(line, ','));
    }
  }

  [[nodiscard]] std::size_t rows() const { return lines_.empty() ? 0 : lines_.size() - 1; }

  /// Empty if there is none.
  [[nodiscard]] std::string_view cell(std::size_t row, std::string_view column) const {
    for (std::size_t i = 0; row < rows() && i < std::min(lines_[0].size(), lines_[row + 1].size()); ++i) {
      if (unquoted(lines_[0][i]) == column) return unquoted(lines_[row + 1][i]);
    }
    return {};
  }

  /// NaN if there is no finite one.
  [[nodiscard]] double number(std::size_t row, std::string_view column) const {
    const std::string_view text = cell(row, column);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? value : std::nan("");
  }

 private:
  static std::string_view unquoted(std::string_view text) {
    if (text.ends_with('\r')) text.remove_suffix(1);
    return text.starts_with('"') ? between(text, "\"", "\"") : text;
  }

  std::vector<std::vector<std::string_view>> lines_;
};

inline NpuEstimate no_estimate(const std::string& reason) {
  const Figure none = unavailable(reason);
  return {none, none, none, none, none};
}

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

/// Empty if the database does not have the tables that tie each scheduled operation to one of `count` operators.
inline std::vector<CompiledOperator> read_operators(std::string_view database, std::size_t count) {
  const auto table = [&](const char* name) {
    return Csv(between(database, join({"<table name=\"", name, "\">\n<![CDATA[\n"}), "]]>"));
  };
  const Csv sources = table("source");
  const Csv lowered = table("optimised");
  const Csv operations = table("perf");  // Each subgraph overwrites it.
  std::map<std::string_view, std::size_t> index_of;
  for (std::size_t row = 0; row < sources.rows(); ++row) {  // Those with a key are the file's, in order.
    if (sources.number(row, "ext_key") >= 0) index_of.emplace(sources.cell(row, "id"), index_of.size());
  }
  if (index_of.size() != count || database.find("<table name=\"perf\">") == std::string_view::npos) return {};

  std::vector<CompiledOperator> operators(count);
  CompiledOperator of_no_operator;
  const auto source_of = [&](const Csv& rows, std::size_t row) -> CompiledOperator& {
    const auto source = index_of.find(rows.cell(row, "source_id"));
    return source != index_of.end() ? operators[source->second] : of_no_operator;
  };
  for (std::size_t row = 0; row < lowered.rows(); ++row) {
    if (lowered.cell(row, "operator") == "Passthrough") source_of(lowered, row).is_on_cpu = true;
  }
  for (std::size_t row = 0; row < operations.rows(); ++row) {
    CompiledOperator& op = source_of(operations, row);
    op.cycles += operations.number(row, "op_cycles");
    op.npu_cycles += operations.number(row, "npu_cycles");
    op.macs += operations.number(row, "mac_count");
    double busiest = 0;
    for (const char* memory : {"Sram_ac", "Dram_ac", "OnChipFlash_ac", "OffChipFlash_ac"}) {
      busiest = std::fmax(busiest, operations.number(row, memory));
    }
    op.memory_cycles += busiest;
    if (std::isnan(op.cycles + op.npu_cycles + op.macs)) return {};
  }
  return operators;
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
  for_each_operator(model, [&](OperatorInfo info, const Subgraph&, const Operator&) {
    CompiledOperator& op = operators[static_cast<std::size_t>(info.index)];
    std::transform(info.name.begin(), info.name.end(), info.name.begin(), plain);
    for (const char* suffix : {"", "_act"}) {  // That marks the result before a fused activation.
      const auto entry =
          reasons.find(join({info.type, ", ofm: '", info.name.empty() ? "<unnamed>" : info.name, suffix, "'"}));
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
