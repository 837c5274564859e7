// Takes apart the text that Vela writes. Columns are found by name.
#pragma once

#include <qkern/advisor/strings.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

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

  /// Of a cell such as "0x1f40". It is 0 if there is none.
  [[nodiscard]] std::uint32_t hexadecimal(std::size_t row, std::string_view column) const {
    const std::string_view digits = between(cell(row, column), "0x", ",");
    std::uint32_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    return value;
  }

 private:
  static std::string_view unquoted(std::string_view text) {
    if (text.ends_with('\r')) text.remove_suffix(1);
    return text.starts_with('"') ? between(text, "\"", "\"") : text;
  }

  std::vector<std::vector<std::string_view>> lines_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
