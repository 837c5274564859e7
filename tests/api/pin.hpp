// These files use each public name as a user's program may, and are compiled but not run. A use that stops compiling is
// a program that stops compiling, so add to them, and do not change them.
#pragma once

#include <type_traits>

namespace pin {

/// Requires that the arguments have type `T`.
template <class T, class... Given>
void are(const Given&... /*values*/) {
  static_assert((std::is_same_v<T, Given> && ...));
}

/// Whether enumerators have the values 0, 1, 2 and so on.
template <class... Enum>
constexpr bool count_up(Enum... values) {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}

}  // namespace pin
