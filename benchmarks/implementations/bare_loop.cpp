// Loops that find a range, and then multiply, round and pack. They compare floats as integers and round by an addition,
// since compilers vectorize neither a float maximum nor a call of lrint without fast-math flags.
#include "implementation.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace qkern::bench {
namespace {

/// A sum with this holds the nearest integer in its lowest bits.
constexpr float rounder = 0x1.8p23f;

float from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

void quantize_symmetric(const float* __restrict in, std::int8_t* __restrict out, std::size_t n) {
  std::int32_t peak = 0;
  for (std::size_t i = 0; i < n; ++i) peak = std::max(peak, std::bit_cast<std::int32_t>(in[i]) & 0x7fff'ffff);

  const float inverse = 127 / std::bit_cast<float>(peak);
  for (std::size_t i = 0; i < n; ++i) {
    out[i] = static_cast<std::int8_t>(std::bit_cast<std::int32_t>(in[i] * inverse + rounder));
  }
}

void quantize_asymmetric(const std::uint16_t* __restrict in, std::uint8_t* __restrict out, std::size_t n) {
  // The highest value has the greatest bits as a signed integer, and the lowest as an unsigned one.
  std::int16_t highest = 0;
  std::uint16_t lowest = 0x8000;
  for (std::size_t i = 0; i < n; ++i) {
    highest = std::max(highest, static_cast<std::int16_t>(in[i]));
    lowest = std::max(lowest, in[i]);
  }

  const float inverse = 255 / (from_bf16(static_cast<std::uint16_t>(highest)) - from_bf16(lowest));
  const float offset = rounder - from_bf16(lowest) * inverse;             // Holds the zero point.
  constexpr auto last_code = std::bit_cast<std::int32_t>(rounder + 255);  // The highest value can round past it.
  for (std::size_t i = 0; i < n; ++i) {
    const auto code = std::bit_cast<std::int32_t>(from_bf16(in[i]) * inverse + offset);
    out[i] = static_cast<std::uint8_t>(std::min(code, last_code));
  }
}

}  // namespace

Run prepare_bare_loop(const Problem& p) {
  const auto n = static_cast<std::size_t>(p.in().element_count());
  if (p.in().type == DataType::Float32) {
    return [&p, n] { quantize_symmetric(p.in_data<float>(), p.out_data<std::int8_t>(), n); };
  }
  return [&p, n] { quantize_asymmetric(p.in_data<std::uint16_t>(), p.out_data<std::uint8_t>(), n); };
}

}  // namespace qkern::bench
