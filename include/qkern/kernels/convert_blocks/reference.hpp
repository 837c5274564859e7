#pragma once

#include <qkern/engine/block_element.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail::reference {

/// Of the row that starts at `first`, summed in order.
inline float row_mean_square(AnyReals& reals, Index first, Index length) {
  float sum = 0;
  for (Index i = first; i < first + length; ++i) sum += rounded_product(reals[i], reals[i]);
  return sum / static_cast<float>(length);
}

/// Encodes a block at a time.
QKERN_LAZY void convert_to_blocks(const BlockSource& in, const BlockSink& out, std::span<const float> importance) {
  AnyReals reals(in, in.decode_blocks);
  const Index size = out.type.block_size;
  const Index row_length = row_length_of(out.info.shape);
  for (Index row = 0; row < out.info.element_count(); row += row_length) {
    const float mean_square = importance.empty() ? 0 : row_mean_square(reals, row, row_length);
    for (Index column = 0; column < row_length; column += size) {
      BlockValues values;
      for (Index i = 0; i < size; ++i) values[i] = reals[row + column + i];
      const BlockImportance weights{importance.empty() ? nullptr : &importance[to_size(column)], mean_square};
      out.encoding.encode(1, out.block((row + column) / size), values, importance.empty() ? nullptr : &weights,
                          Target::Reference);
    }
  }
}

QKERN_LAZY void convert_from_blocks(const BlockSource& in, const Output& out) {
  AnyReals reals(in, in.decode_blocks);
  Index position = 0;
  for_each_element(out.info.shape, [&](const Coordinates& at) { store(out, at, reals[position++]); });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
