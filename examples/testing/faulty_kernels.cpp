// Points qkern's checks at three hand-written int8 quantizers. Two have faults that ordinary inputs rarely show.
#include <qkern/testing.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <span>

namespace {

std::int8_t to_code(float steps, qkern::Affine affine) {
  return static_cast<std::int8_t>(std::clamp(steps + static_cast<float>(affine.zero_point), -128.0f, 127.0f));
}

void truncating(std::span<const float> in, std::span<std::int8_t> out, qkern::Affine affine) {
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = to_code(in[i] / affine.scale, affine);
}

void reciprocal(std::span<const float> in, std::span<std::int8_t> out, qkern::Affine affine) {
  const float inverse = 1 / affine.scale;
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = to_code(std::nearbyint(in[i] * inverse), affine);
}

void dividing(std::span<const float> in, std::span<std::int8_t> out, qkern::Affine affine) {
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = to_code(std::nearbyint(in[i] / affine.scale), affine);
}

constexpr auto s8 = qkern::DataType::QAsymmS8;

bool matches(const char* title, const qkern::testing::EncodeKernel<s8>& kernel, qkern::Rounding rule) {
  const auto report = qkern::testing::check_encodes<s8>(kernel, {.rounding = rule, .finite_only = true});
  std::cout << title << ": " << (report.ok() ? "passes" : "fails " + report.message) << '\n';
  return report.ok();
}

}  // namespace

int main() try {
  const bool as_expected = !matches("A truncating cast, against ONNX", truncating, qkern::rounding::onnx) &&
                           !matches("A reciprocal multiply, against ONNX", reciprocal, qkern::rounding::onnx) &&
                           matches("A reciprocal multiply, against PyTorch", reciprocal, qkern::rounding::pytorch) &&
                           matches("A division, against ONNX", dividing, qkern::rounding::onnx);
  return as_expected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
