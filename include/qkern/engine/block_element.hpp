// The real values of a tensor that may be of a block type, one at a time, for the references.
#pragma once

#include <qkern/engine/block_operands.hpp>
#include <qkern/engine/element.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::reference {

using BlockValues = float[max_block_size];  // NOLINT(modernize-avoid-c-arrays): see `Tile`.

/// It keeps the block that it decoded last, so reading in order decodes each once.
class AnyReals {
 public:
  /// `decode_blocks` is needed for a block type alone.
  AnyReals(const Input& in, DecodeBlocks decode_blocks) : in_(in), decode_blocks_(decode_blocks) {}

  QKERN_NOINLINE float operator[](Index position) {
    if (!in_.type.is_block()) return load(in_, coordinates_of(in_.info.shape, position));
    if (const Index block = position / in_.type.block_size; block != held_) {
      held_ = block;
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(in_.data) + block * in_.type.block_bytes;
      decode_blocks_(1, values_, bytes, Target::Reference, Traffic::Cached);
    }
    return values_[position % in_.type.block_size];
  }

 private:
  const Input& in_;
  DecodeBlocks decode_blocks_;
  Index held_ = -1;
  BlockValues values_;
};

}  // namespace qkern::inline QKERN_ISA::detail::reference
