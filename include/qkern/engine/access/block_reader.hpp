// Reads any stretch of a tensor of a block type as f32.
#pragma once

#include <qkern/engine/block_operands.hpp>

#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Decodes `n` elements from `position` on. A block that is wanted only in part goes through the stack.
QKERN_NOINLINE inline void read_blocks(const BlockSource& in, Index position, Index n, float* out, Target target,
                                       Traffic traffic = Traffic::Cached) {
  const Index size = in.type.block_size;
  for (Index done = 0; done < n;) {
    const std::uint8_t* block = in.block((position + done) / size);
    const Index skipped = (position + done) % size;
    if (const Index count = (n - done) / size; skipped == 0 && count > 0) {
      in.decode_blocks(count, out + done, block, target, traffic);
      done += count * size;
    } else {
      float values[max_block_size];  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
      in.decode_blocks(1, values, block, target, Traffic::Cached);
      const Index length = lesser(size - skipped, n - done);
      std::memcpy(out + done, values + skipped, to_size(length) * sizeof(float));
      done += length;
    }
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
