// Adds a type without editing qkern, checks its codec, and runs a kernel on it.
#include <qkern/debug.hpp>
#include <qkern/qkern.hpp>
#include <qkern/testing.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>

/// Code c means `c * |c| * scale`, so the steps are finest near zero, as in audio companding.
constexpr auto squared = qkern::DataType::User0;

template <>
struct qkern::Codec<squared> {
  using Storage = std::int8_t;
  static constexpr const char* name = "Squared8";
  static constexpr bool quantized = true;
  static constexpr Storage lowest = -127;
  static constexpr Storage highest = 127;

  static Storage encode(float value, Affine affine, Rounding) {
    const double units = std::isnan(value) ? 0 : std::abs(static_cast<double>(value) / affine.scale);
    // Halfway from c^2 to (c + 1)^2 is (c + 1/2)^2 + 1/4. Drop the 1/4, and the check below finds the fault.
    const double steps = std::copysign(std::round(std::sqrt(std::max(units - 0.25, 0.0))), value);
    return static_cast<Storage>(std::clamp<double>(steps + affine.zero_point, lowest, highest));
  }

  static float decode(Storage code, Affine affine) {
    const int steps = code - affine.zero_point;
    return static_cast<float>(steps * std::abs(steps)) * affine.scale;
  }
};

int main() try {
  const auto report = qkern::testing::check_codec<squared>();
  std::cout << "Squared8 " << (report.ok() ? "saturates, is monotonic and rounds to nearest" : report.message) << '\n';

  const std::array samples = {0.0f, 0.01f, -0.09f, 1.0f, 500.0f};
  std::array<std::int8_t, 5> codes{};
  const auto in = qkern::view<qkern::DataType::Float32>(samples, {5});
  const auto out = qkern::view<squared>(codes, {5}, {.scale = 0.01f});
  const bool ran = qkern::quantize(in, out).ok() && qkern::debug(out, {.name = "companded"}).ok();
  return report.ok() && ran && codes == std::array<std::int8_t, 5>{0, 1, -3, 10, 127} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
