// Compiles the loops of the formats for each target, and finds them.
#pragma once

#include <qkern/formats/loop_types.hpp>
#include <qkern/simd/ops.hpp>

#define QKERN_LOOPS "qkern/formats/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// Null for the reference.
template <class Format, int Bits>
const CodecLoops<DecodeLoop>* decode_loops_on(Target target) {
  return SimdTargets::pick<const CodecLoops<DecodeLoop>*>(target,
                                                          [](auto tag) { return decode_loops<Format, Bits>(tag); });
}

template <class Format, int Bits>
const CodecLoops<EncodeLoop>* encode_loops_on(Target target) {
  return SimdTargets::pick<const CodecLoops<EncodeLoop>*>(target,
                                                          [](auto tag) { return encode_loops<Format, Bits>(tag); });
}

/// None for elements of 8 bits or more.
QKERN_LAZY PackingLoops packing_loops_on(Target target, int bits) {
  if (bits >= 8) return {};
  return SimdTargets::pick<PackingLoops>(
      target, [bits](auto tag) { return bits == 4 ? packing_loops<4>(tag) : packing_loops<2>(tag); });
}

}  // namespace qkern::inline QKERN_ISA::detail
