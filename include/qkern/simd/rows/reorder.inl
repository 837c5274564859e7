// The rows of permute, pad and select_channels. They know only the size of an element.

#include <qkern/simd/rows/copy.inl>
#include <qkern/simd/rows/transpose.inl>

#include <qkern/simd/rows/channels.inl>

template <class Vector>
void select_row(std::byte* to, const std::byte* from, const CopyLoop& loop, const std::byte* byte_order) {
  const CopyLoop steps = loop;
  const Vector order = load_segments(byte_order, byte_order);
  for (Index i = 0; i < steps.count; i += segments) {
    const std::byte* in = from + i * steps.from_step;
    const Vector x = select_bytes(load_segments(in, in + (segments - 1) * steps.from_step), order);
    QKERN_UNROLL
    for (Index k = 0; k < segments; ++k) store_segment(to + (i + k) * steps.to_step, x, k);
  }
}

/// The part of `Rows` that moves elements.
struct MovementRows {
  static constexpr CopyRow copy = &copy_row;

  /// Null if the target lacks the op.
  template <class Vector = Bytes>
  static constexpr SelectRow select() {
    if constexpr (SelectsBytes<Vector>) return &select_row<Vector>;
    return nullptr;
  }

  template <Index Size>
  static constexpr ReorderRows reorder = {
      .transpose = &transpose_rows<Size>,
      .least_in_rows = tile_in_rows<Size>,
      .least_out_rows = tile_out_rows<Size>,
      .write_lines = streams_bypass_cache ? &write_lines_row : nullptr,
      .channel_row = &channel_row_for<Size>,
  };
};
