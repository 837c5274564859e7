#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace qkern::bench {

/// Rows of cells. The first row holds the headings, and the first column the names.
using Table = std::vector<std::vector<std::string>>;

enum class Style : std::uint8_t { Text, Markdown };

void print(const Table& table, Style style);

std::string fixed(double value, int decimals);

/// With two decimals, or none from 100 up.
inline std::string figure(double value) { return fixed(value, value < 99.995 ? 2 : 0); }

}  // namespace qkern::bench
