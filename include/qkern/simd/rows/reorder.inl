// The loops of permute, pad and select_channels. They know only the size of an element.

#include <qkern/engine/copy/loops.inl>
#include <qkern/engine/reorder/transpose.inl>

#include <qkern/engine/reorder/channels.inl>

template <class Vector>
void select_loop(std::byte* to, const std::byte* from, const CopyAxis& loop, const std::byte* byte_order) {
  const CopyAxis turns = loop;
  const Vector order = load_segments(byte_order, byte_order);
  for (Index i = 0; i < turns.count; i += segments) {
    const std::byte* in = from + i * turns.from_stride;
    const Vector x = select_bytes(load_segments(in, in + (segments - 1) * turns.from_stride), order);
    QKERN_UNROLL
    for (Index k = 0; k < segments; ++k) store_segment(to + (i + k) * turns.to_stride, x, k);
  }
}

/// The part of `Rows` that moves elements.
struct MovementRows {
  static constexpr CopyLoop copy = &copy_loop;

  /// Null if the target lacks the op.
  template <class Vector = Bytes>
  static constexpr SelectLoop select() {
    if constexpr (SelectsBytes<Vector>) return &select_loop<Vector>;
    return nullptr;
  }

  template <Index Size>
  static constexpr ReorderLoops reorder = {
      .transpose = &transpose_loop<Size>,
      .least_in_rows = tile_in_rows<Size>,
      .least_out_rows = tile_out_rows<Size>,
      .write_lines = streams_bypass_cache ? &write_lines_loop : nullptr,
      .channel_loop = &channel_loop_for<Size>,
  };
};
