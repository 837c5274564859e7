#include "kernels.hpp"

#include <array>
#include <cstdint>

int main() {
  const std::array x = {1.55f, -0.2f, 0.3f, 99.0f, -99.0f, 0.0f};
  std::array<std::int8_t, 6> quantized{};
  std::array<std::int8_t, 6> turned{};
  std::array<std::int8_t, 9> padded{};
  const auto codes = [](auto& buffer, const qkern::Shape& shape) {
    return firmware::Codes(buffer, shape, {.scale = 0.1f, .zero_point = 1});
  };
  const bool ok = firmware::quantize({x, {2, 3}}, codes(quantized, {2, 3}), qkern::rounding::onnx).ok() &&
                  firmware::permute(codes(quantized, {2, 3}), codes(turned, {3, 2}), {1, 0}).ok() &&
                  firmware::pad(codes(turned, {3, 2}), codes(padded, {3, 3}), {.after = {0, 1}}).ok();
  return ok && padded == std::array<std::int8_t, 9>{16, 127, 1, -1, -128, 1, 4, 1, 1} ? 0 : 1;
}
