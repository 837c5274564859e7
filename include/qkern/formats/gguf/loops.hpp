// Compiles the loops of the GGUF formats for each target, and runs them or the reference.
#pragma once

#include <qkern/formats/gguf/reference.hpp>
#include <qkern/formats/loop_types.hpp>
#include <qkern/simd/ops.hpp>

#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// The most elements that one call of a decoding loop takes.
inline constexpr Index gguf_decode_length = 2048;

/// `scalings` has a step and an offset for each sub-block, and then zeros up to a whole vector. It returns false,
/// having written nothing, for scalings that it might not follow exactly.
using GgufDecodeLoop = bool (*)(const GgufDecoding& format, Index count, float* out, const std::uint8_t* in,
                                const float* scalings, Traffic traffic);
using GgufEncodeLoop = void (*)(Index count, std::uint8_t* out, const float* in, const BlockImportance* importance);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/formats/gguf/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY QKERN_NOINLINE void decode_gguf_blocks(const GgufDecoding& format, Index count, float* out,
                                                  const std::uint8_t* in, Target target, Traffic traffic) {
  const GgufLayout& layout = format.layout;
  const auto loop = SimdTargets::pick<GgufDecodeLoop>(target, [](auto tag) { return gguf_decode_loop_of(tag); });
  const Index most = gguf_decode_length / layout.size;
  for (Index done = 0; done < count; done += most, out += gguf_decode_length, in += most * layout.bytes) {
    const Index blocks = lesser(most, count - done);
    if (loop != nullptr) {
      float scalings[2 * gguf_decode_length / 16 + widest_lanes];  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
      format.decode_scalings(blocks, scalings, in);
      std::memset(scalings + 2 * blocks * layout.subs(), 0, widest_lanes * sizeof(float));
      if (loop(format, blocks, out, in, scalings, traffic)) continue;
    }
    for (Index k = 0; k < blocks; ++k) format.decode(in + k * layout.bytes, 0, layout.size, out + k * layout.size);
  }
}

/// A `DecodeBlocks`.
template <DataType Type>
void decode_gguf(Index count, float* out, const std::uint8_t* in, Target target, Traffic traffic) {
  decode_gguf_blocks(gguf_decoding<Type>, count, out, in, target, traffic);
}

/// An `EncodeBlocks`. On a target that flushes subnormals, the reference redoes the rare blocks that met one.
template <DataType Type>
void encode_gguf(Index count, std::uint8_t* out, const float* in, const BlockImportance* importance, Target target) {
  const auto is_done = SimdTargets::pick<bool>(target, [&]<class Tag>(Tag tag) {
    const auto encode = [&] { gguf_encode_loop_of<Type>(tag)(count, out, in, importance); };
    if constexpr (Tag::flushes_subnormals) return runs_without_flushing(encode);
    encode();
    return true;
  });
  constexpr GgufLayout layout = gguf_layout<Type>;
  for (Index k = 0; !is_done && k < count; ++k) {
    encode_gguf_block<Type>(in + k * layout.size, out + k * layout.bytes,
                            importance != nullptr ? importance + k : nullptr);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
