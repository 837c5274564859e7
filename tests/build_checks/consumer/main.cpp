#include <qkern/self_check.hpp>

#include "three_kernels.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

int main() {
  if (const qkern::Status status = qkern::self_check(); !status.ok()) {
    std::fprintf(stderr, "%s\n", status.message());
    return 1;
  }
  const std::array x = {1.55f, -0.2f, 0.3f, 99.0f, -99.0f, 0.0f};
  const std::array<std::int8_t, 9> expected = {16, 127, 1, -1, -128, 1, 4, 1, 1};
  std::array<std::int8_t, 27> codes{};
  return three_kernels(x, codes) && std::equal(expected.begin(), expected.end(), codes.begin() + 18) ? 0 : 1;
}
