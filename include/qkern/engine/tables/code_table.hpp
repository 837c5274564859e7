// From 8 bits to 8 bits, with the same parameters throughout, there are only 256 results to work out.
#pragma once

#include <qkern/engine/tile.hpp>
#include <qkern/simd/ops.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// What each stored byte becomes.
using CodeTable = std::array<std::byte, 256>;

inline constexpr CodeTable every_byte = [] {
  CodeTable bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
  return bytes;
}();

/// `saturate(round(slope * code + intercept))`, from 8 bits to 8 bits.
struct Ramp {
  float slope;
  float intercept;
};
using RampLoop = void (*)(Index n, std::byte* out, const std::byte* in, Ramp ramp);

/// `table[byte]`, with 256 entries.
using LookupLoop = void (*)(Index n, std::byte* out, const std::byte* in, const std::byte* table);

/// A ramp in integers, for unsigned codes: `saturate((((code * multiplier) >> 8) + offset) * reducer >> 16)`.
struct alignas(8) FixedRamp {  // So that it moves as one word.
  std::uint16_t multiplier;
  std::int16_t offset;  // The sum also fits 16 signed bits.
  std::int16_t reducer;
};

/// The plane that one channel of unsigned pixels goes to. Of four channels, any may be dropped with a null.
struct PlaneRamp {
  std::byte* out = nullptr;
  FixedRamp ramp{};
};
using PlaneRamps = std::array<PlaneRamp, 4>;  // By channel.

/// Takes any length from `chunk` up.
using PixelRampLoop = void (*)(Index n, const std::byte* pixels, const PlaneRamps& planes);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/tables/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// Null if the target is better off with a table, or has no loops.
QKERN_LAZY RampLoop ramp_loop_for(Target target, bool signed_in, bool signed_out) {
  return SimdTargets::pick<RampLoop>(target, [&](auto tag) { return ramp_loop_of(tag, signed_in, signed_out); });
}

inline LookupLoop lookup_loop_for(Target target) {
  return SimdTargets::pick<LookupLoop>(target, [](auto tag) { return lookup_loop_of(tag); });
}

/// Whether the loop gives every entry of the table.
inline bool reproduces(RampLoop loop, Ramp ramp, const CodeTable& table) {
  CodeTable got;
  loop(256, got.data(), every_byte.data(), ramp);
  return std::memcmp(got.data(), table.data(), table.size()) == 0;
}

/// Runs a `RampLoop` or a `LookupLoop` on any length.
template <class Loop, class Map>
void map_codes(Loop loop, Map map, Index n, std::byte* out, const std::byte* in) {
  run_loop([&](auto... arguments) { loop(arguments..., map); }, n, Stream<std::byte>{out}, Stream<const std::byte>{in});
}

}  // namespace qkern::inline QKERN_ISA::detail
