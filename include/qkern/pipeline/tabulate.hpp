// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/kernels/drivers/code_table.hpp>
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

/// The line that passes within half a step of every entry with the most room to spare, if any does.
/// That room is a concave function of the slope, so a ternary search finds it.
inline Line best_line(const CodeTable& table, bool signed_in, bool signed_out) {
  const auto code = [](std::size_t byte, bool is_signed) {
    return static_cast<double>(byte) - (is_signed && byte > 127 ? 256 : 0);
  };
  const auto intercepts = [&](double slope) {
    std::array<double, 2> range = {-1e6, 1e6};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
      const double y = code(std::to_integer<std::size_t>(table[byte]), signed_out);
      const double centre = y - slope * code(byte, signed_in);
      if (y > (signed_out ? -128 : 0) && centre - 0.5 > range[0]) range[0] = centre - 0.5;  // Saturation lifts a bound.
      if (y < (signed_out ? 127 : 255) && centre + 0.5 < range[1]) range[1] = centre + 0.5;
    }
    return range;
  };
  const auto room = [&](double slope) {
    const auto range = intercepts(slope);
    return range[1] - range[0];
  };
  double low = 0;
  double high = 512;
  while (high - low > 1e-9) {
    const double third = (high - low) / 3;
    room(low + third) < room(high - third) ? low += third : high -= third;
  }
  const auto slope = static_cast<float>(low);
  const auto range = intercepts(static_cast<double>(slope));
  return {slope, static_cast<float>((range[0] + range[1]) / 2)};
}

/// One multiply-add per element, in place of the tables.
class Lines {
 public:
  /// None unless each of the target's own rows then gives every entry of every table.
  static std::optional<Lines> fit(const std::vector<CodeTable>& tables, bool signed_in, bool signed_out,
                                  Target target) {
    Lines result;
    result.row_ = line_row_for(target, signed_in, signed_out);
    if (result.row_ == nullptr) return std::nullopt;
    for (Index channels = 3; !signed_in && channels <= 4; ++channels) {
      result.pixel_rows_[to_size(channels)] = SimdTargets::pick<PixelLinesRow>(
          target, [&]<class Rows>(Rows) { return Rows::pixel_lines(signed_out, channels); });
    }
    for (const CodeTable& table : tables) {
      if (!result.gives(result.lines_.values.emplace_back(best_line(table, signed_in, signed_out)), table))
        return std::nullopt;
    }
    return result;
  }

  [[nodiscard]] Line of(Index channel) const { return lines_.at(channel); }

  /// The row that makes three planes straight from pixels of this many channels, or null.
  [[nodiscard]] PixelLinesRow pixel_row(Index channels) const {
    return 0 <= channels && channels < std::ssize(pixel_rows_) ? pixel_rows_[to_size(channels)] : nullptr;
  }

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
  [[nodiscard]] bool gives(Line line, const CodeTable& table) const {
    std::array<CodeTable, 3> got;
    bool same = reproduces(row_, line, table);
    for (Index channels = 0; channels < std::ssize(pixel_rows_); ++channels) {
      if (pixel_row(channels) == nullptr) continue;
      std::vector<std::byte> pixels;
      for (const std::byte code : every_byte) pixels.insert(pixels.end(), to_size(channels), code);
      pixel_row(channels)(256, pixels.data(),
                          {{{got[0].data(), line, 0}, {got[1].data(), line, 1}, {got[2].data(), line, 2}}});
      same = same && got == std::array{table, table, table};
    }
    return same;
  }

  LineRow row_ = nullptr;
  std::array<PixelLinesRow, 5> pixel_rows_{};  // By the number of channels.
  PerChannel<Line> lines_;
};

}  // namespace qkern::inline QKERN_ISA::detail
