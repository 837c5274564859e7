// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/pipeline/step.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// What each stored byte becomes.
using CodeTable = std::array<std::byte, 256>;

inline CodeTable every_byte() {
  CodeTable bytes;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
  return bytes;
}

inline std::vector<CodeTable> tabulate(std::span<const Step> steps, Index channels) {
  std::vector<CodeTable> tables(to_size(channels));
  for (Index c = 0; c < channels; ++c) run_steps(steps, 256, tables[to_size(c)].data(), every_byte().data(), {c});
  return tables;
}

inline Step lookup_step(std::vector<CodeTable> tables) {
  const auto look_up = [each = PerChannel<CodeTable>{std::move(tables)}](const Step&, Index n, std::byte* out,
                                                                         const std::byte* in, Channel channel) {
    const auto [table, stride] = each.from(channel);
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

/// One multiply-add in place of the tables, if the target's own row then gives every one of their entries.
inline std::optional<Step> line_step(const std::vector<CodeTable>& tables, bool signed_in, bool signed_out,
                                     Target target) {
  const auto row =
      SimdTargets::pick<LineRow>(target, [&]<class Rows>(Rows) { return Rows::line(signed_in, signed_out); });
  if (row == nullptr) return std::nullopt;
  PerChannel<Line> lines;
  for (const CodeTable& table : tables) {
    CodeTable reproduced;
    row(256, reproduced.data(), every_byte().data(),
        lines.values.emplace_back(best_line(table, signed_in, signed_out)));
    if (reproduced != table) return std::nullopt;
  }
  const auto apply = [row, lines](const Step&, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const Index length = channel.advances && lines.values.size() > 1 ? 1 : n;
    for (Index i = 0; i < n; i += length) {
      const Line line = lines.at(channel.after(i).first);
      run_row([&](auto... arguments) { row(arguments..., line); }, length, Stream<std::byte>{out + i},
              Stream<const std::byte>{in + i});
    }
  };
  return Step{apply, 1, 1};
}

}  // namespace qkern::inline QKERN_ISA::detail
