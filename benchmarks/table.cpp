#include "table.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>

namespace qkern::bench {
namespace {

void print_text(const Table& table) {
  std::vector<int> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], static_cast<int>(row[i].size()));
  }
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::printf("%*s", i == 0 ? -widths[i] : widths[i] + 2, row[i].empty() ? "-" : row[i].c_str());
    }
    std::puts("");
  }
}

void print_markdown(const Table& table) {
  for (const std::string& heading : table.front()) std::printf("| %s ", heading.c_str());
  std::printf("|\n|---|");
  for (std::size_t i = 1; i < table.front().size(); ++i) std::printf("--:|");
  std::puts("");
  for (auto row = table.begin() + 1; row != table.end(); ++row) {
    for (std::size_t i = 0; i < row->size(); ++i) std::printf(i == 0 ? "| `%s` " : "| %s ", (*row)[i].c_str());
    std::puts("|");
  }
}

}  // namespace

void print(const Table& table, Style style) { (style == Style::Markdown ? print_markdown : print_text)(table); }

std::string fixed(double value, int decimals) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, value);
  return text.data();
}

}  // namespace qkern::bench
