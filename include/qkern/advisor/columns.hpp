// Aligned tables for a terminal.
#pragma once

#include <qkern/advisor/figure.hpp>
#include <qkern/advisor/strings.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// The characters in valid UTF-8: all the bytes but those that continue one.
inline std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char c : text) width += (static_cast<unsigned char>(c) & 0xC0U) != 0x80 ? 1 : 0;
  return width;
}

/// A name from a model, made printable, and cut to fit a column.
inline std::string shortened(std::string_view name, std::size_t most = 48) {
  std::string text = printable(name.substr(0, 4 * most + 4));
  if (width_of(text) <= most) return text;
  while (width_of(text) > most - 3) text.pop_back();
  return text + "...";
}

class Columns {
 public:
  /// `alignment` has an 'l' or an 'r' for each column. `heading` may be empty.
  explicit Columns(std::string_view alignment, const std::vector<std::string>& heading = {}) : alignment_(alignment) {
    if (!heading.empty()) row(heading);
  }

  void row(const std::vector<std::string>& cells) {
    Line& line = lines_.emplace_back();
    for (const std::string& cell : cells) line.cells.push_back(printable(cell));
  }

  /// A line that belongs to the row above it, and is not aligned.
  void note(std::string_view text) { lines_.push_back({{}, printable(text)}); }

  [[nodiscard]] std::string text() const {
    std::vector<std::size_t> widths(alignment_.size());
    for (const Line& line : lines_) {
      for (std::size_t i = 0; i < line.cells.size(); ++i) widths[i] = std::max(widths[i], width_of(line.cells[i]));
    }
    std::string result;
    for (const Line& line : lines_) {
      if (line.cells.empty()) result += std::string(widths[0] + 4, ' ') + "- " + line.note;
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        const std::string gap(widths[i] - width_of(line.cells[i]), ' ');
        result += "  " + (alignment_[i] == 'l' ? line.cells[i] + gap : gap + line.cells[i]);
      }
      result.erase(result.find_last_not_of(' ') + 1) += '\n';
    }
    return result;
  }

 private:
  struct Line {
    std::vector<std::string> cells;
    std::string note;
  };

  std::string_view alignment_;
  std::vector<Line> lines_;
};

using Format = std::string (*)(double);

inline std::string cell(const Figure& figure, Format format = grouped) {
  return figure.is_available() ? format(figure.value) : "unavailable";
}

inline std::string cell(Index count) { return grouped(static_cast<double>(count)); }

inline std::string decibels(const Distortion& error) {
  return std::isinf(error.sqnr_db) && error.sqnr_db > 0 ? "exact" : fixed(error.sqnr_db, 1);
}

inline std::string milliseconds(double seconds) { return fixed(seconds * 1e3, seconds < 1e-5 ? 6 : 3) + " ms"; }

}  // namespace qkern::inline QKERN_ISA::advisor::detail
