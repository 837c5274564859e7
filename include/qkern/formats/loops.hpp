// Compiles the loops of the formats for each target, and finds them.
#pragma once

#include <qkern/formats/loop_types.hpp>
#include <qkern/simd/ops.hpp>

#define QKERN_LOOPS "qkern/formats/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

template <class Format, int Bits, class... Tags>
constexpr LoopsByTarget<DecodeLoop> list_decode_loops(TargetList<Tags...>) {
  LoopsByTarget<DecodeLoop> loops{};
  ((loops.of[static_cast<int>(Tags::id)] = decode_loops<Format, Bits>(Tags{})), ...);
  return loops;
}

template <class Format, int Bits, class... Tags>
constexpr LoopsByTarget<EncodeLoop> list_encode_loops(TargetList<Tags...>) {
  LoopsByTarget<EncodeLoop> loops{};
  ((loops.of[static_cast<int>(Tags::id)] = encode_loops<Format, Bits>(Tags{})), ...);
  return loops;
}

template <class Format, int Bits>
inline constexpr LoopsByTarget<DecodeLoop> decode_loops_of = list_decode_loops<Format, Bits>(SimdTargets{});

template <class Format, int Bits>
inline constexpr LoopsByTarget<EncodeLoop> encode_loops_of = list_encode_loops<Format, Bits>(SimdTargets{});

/// None for elements of 8 bits or more.
QKERN_LAZY PackingLoops packing_loops_on(Target target, int bits) {
  if (bits >= 8) return {};
  return SimdTargets::pick<PackingLoops>(target, [bits](auto tag) {
    return bits == 4 ? packing_loops<4>(lender_to(tag)) : packing_loops<2>(lender_to(tag));
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
