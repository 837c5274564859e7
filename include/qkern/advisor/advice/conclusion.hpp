#pragma once

#include <qkern/advisor/strings.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// One conclusion.
struct Advice {
  std::string kind{};            ///< For programs, such as "memory_bound".
  std::string text{};            ///< For people.
  std::vector<int> operators{};  ///< The indices of those that it is about, or the numbers of a pipeline's stages.
};

namespace detail {

inline constexpr std::size_t most_listed = 10;

/// "a, b and c", or "a, b and 2 more".
inline std::string in_words(const std::vector<std::string>& items, std::size_t most = most_listed) {
  std::string text;
  const std::size_t shown = std::min(items.size(), most);
  for (std::size_t i = 0; i < shown; ++i)
    text += join({i == 0 ? "" : i + 1 == items.size() ? " and " : ", ", items[i]});
  return shown < items.size() ? join({text, " and ", items.size() - shown, " more"}) : text;
}

/// "operator 3", or "operators 0, 2 and 5".
inline std::string listed(const std::vector<int>& indices, const char* noun = "operator") {
  std::vector<std::string> numbers;
  for (const int index : indices) numbers.push_back(join({index}));
  return join({noun, indices.size() == 1 ? " " : "s ", in_words(numbers)});
}

}  // namespace detail

}  // namespace qkern::inline QKERN_ISA::advisor
