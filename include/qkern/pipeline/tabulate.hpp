// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/kernels/drivers/code_table.hpp>
#include <qkern/pipeline/fit_line.hpp>
#include <qkern/pipeline/step.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

inline std::vector<CodeTable> tabulate(std::span<const Step> steps, Index channels) {
  std::vector<CodeTable> tables(to_size(channels));
  for (Index c = 0; c < channels; ++c) run_steps(steps, 256, tables[to_size(c)].data(), every_byte.data(), {c});
  return tables;
}

inline Step lookup_step(std::vector<CodeTable> tables, Target target) {
  const auto look_up = [row = lookup_row_for(target), each = PerChannel<CodeTable>{std::move(tables)}](
                           const Step&, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto [table, stride] = each.from(channel);
    if (row != nullptr && stride == 0) return map_codes(row, table->data(), n, out, in);
    for (Index i = 0; i < n; ++i) out[i] = table[i * stride][std::to_integer<std::size_t>(in[i])];
  };
  return {look_up, 1, 1};
}

/// One multiply-add per element, in place of the tables.
class Lines {
 public:
  /// None unless the target's own row then gives every entry of every table.
  static std::optional<Lines> fit(const std::vector<CodeTable>& tables, bool signed_in, bool signed_out,
                                  Target target) {
    Lines result;
    result.target_ = target;
    result.signed_out_ = signed_out;
    result.row_ = line_row_for(target, signed_in, signed_out);
    if (result.row_ == nullptr) return std::nullopt;
    for (const CodeTable& table : tables) {
      const Line line = result.lines_.values.emplace_back(best_line(table, signed_in, signed_out));
      if (!reproduces(result.row_, line, table)) return std::nullopt;
      if (const auto fixed = signed_in ? std::nullopt : fixed_line(line, table, signed_out))
        result.fixed_lines_.values.push_back(*fixed);
    }
    if (result.fixed_lines_.values.size() < tables.size()) result.fixed_lines_.values.clear();
    return result;
  }

  /// The row that makes planes straight from pixels, or null.
  [[nodiscard]] PixelLinesRow pixel_row(Index channels) const {
    if (fixed_lines_.values.empty()) return nullptr;
    return SimdTargets::pick<PixelLinesRow>(target_,
                                            [&]<class Rows>(Rows) { return Rows::pixel_lines(signed_out_, channels); });
  }

  /// A channel's line, for such a row.
  [[nodiscard]] FixedLine of(Index channel) const { return fixed_lines_.at(channel); }

  [[nodiscard]] Step step() const {
    const auto apply = [row = row_, lines = lines_](const Step&, Index n, std::byte* out, const std::byte* in,
                                                    Channel channel) {
      const Index length = channel.advances && lines.values.size() > 1 ? 1 : n;
      for (Index i = 0; i < n; i += length) {
        map_codes(row, lines.at(channel.after(i).first), length, out + i, in + i);
      }
    };
    return {apply, 1, 1};
  }

 private:
  LineRow row_ = nullptr;
  Target target_ = Target::Reference;
  bool signed_out_ = false;
  PerChannel<Line> lines_;
  PerChannel<FixedLine> fixed_lines_;  // For every table, or for none.
};

}  // namespace qkern::inline QKERN_ISA::detail
