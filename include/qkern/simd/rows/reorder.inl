// The rows of permute, pad and select_channels. They know only the size of an element.

#include <qkern/simd/rows/copy.inl>
#include <qkern/simd/rows/transpose.inl>

template <class Vector>
void select_row(std::byte* to, const std::byte* from, const CopyLoop& loop, const std::byte* byte_order) {
  const CopyLoop steps = loop;
  const Vector order = load_segments(byte_order, byte_order);
  for (Index i = 0; i < steps.count; i += segments) {
    const std::byte* in = from + i * steps.from_step;
    select_bytes(to + i * steps.to_step, steps.to_step, load_segments(in, in + (segments - 1) * steps.from_step),
                 order);
  }
}

/// Splits pixels into planes, or merges planes into pixels.
template <Index Size, int Channels, bool Splits>
void channel_row(Index n, std::byte* out, const std::byte* in, Index plane_bytes) {
  constexpr Index out_scale = Splits ? 1 : Channels;
  constexpr Index in_scale = Splits ? Channels : 1;
  // The whole steps, and then the one that moves back. This keeps the inner loop to two pointers.
  for (Index left = n * Size; left > 0; left %= plane_step) {
    const Index back = left < plane_step ? plane_step - left : 0;
    out -= back * out_scale;
    in -= back * in_scale;
    left += back;
    for (const std::byte* end = in + left / plane_step * plane_step * in_scale; in != end;
         out += plane_step * out_scale, in += plane_step * in_scale) {
      if constexpr (Splits) {
        split_channels<Size, Channels>(out, in, plane_bytes);
      } else {
        merge_channels<Size, Channels>(out, in, plane_bytes);
      }
    }
  }
}

/// The part of `Rows` that moves elements.
struct MovementRows {
  static constexpr CopyRow copy = &copy_row;

  /// Null if the target lacks the op.
  template <class Vector = Bytes>
  static constexpr SelectRow select() {
    if constexpr (requires(std::byte* to, Vector x) { select_bytes(to, 0, x, x); }) return &select_row<Vector>;
    return nullptr;
  }

  template <Index Size>
  static constexpr ReorderRows reorder = {
      .transpose = &transpose_rows<Size>,
      .least_in_rows = tile_in_rows<Size>,
      .least_out_rows = tile_out_rows<Size>,
      .split = {&channel_row<Size, 2, true>, &channel_row<Size, 3, true>, &channel_row<Size, 4, true>},
      .merge = {&channel_row<Size, 2, false>, &channel_row<Size, 3, false>, &channel_row<Size, 4, false>},
      .least_pixels = plane_step / Size,
  };
};
