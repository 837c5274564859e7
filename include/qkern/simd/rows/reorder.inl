// The rows of permute. They know only the size of an element.
// They never work in place, so a last step that would overrun moves back and overlaps the one before.

/// The step after `start`, among steps of `step` that cover `0..n - 1`; `n` or more after the last.
QKERN_INLINE Index next_start(Index start, Index step, Index n) {
  const Index next = start + step;
  return next < n && next + step > n ? n - step : next;
}

/// A tile takes 16 bytes from each of enough input rows to fill whole output vectors.
template <Index Size>
inline constexpr int tile_out_rows = 16 / Size;
template <Index Size>
inline constexpr Index tile_in_rows = segments * tile_out_rows<Size>;

template <Index Size>
void transpose_rows(const Transposition& transposition) {
  constexpr int count = tile_out_rows<Size>;
  const Transposition job = transposition;  // A copy, which the stores cannot alias.
  for (Index j = 0; j < job.out_rows; j = next_start(j, count, job.out_rows)) {
    const std::byte* in = job.in + j * Size;
    for (Index i = 0; i < job.in_rows; i = next_start(i, tile_in_rows<Size>, job.in_rows)) {
      Vectors<Bytes, count> tile;
      QKERN_UNROLL
      for (int k = 0; k < count; ++k) {
        tile[k] = load_segments(in + job.in_offsets[i + k], in + job.in_offsets[i + k + (segments - 1) * count]);
      }
      tile = transposed<Size, count>(tile);
      std::byte* out = job.out + i * Size;
      QKERN_UNROLL
      for (int k = 0; k < count; ++k) store_bytes(out + job.out_offsets[j + k], tile[k]);
    }
  }
}

template <Index Size, int Channels>
void split_row(Index n, std::byte* out, const std::byte* in, Index plane_bytes) {
  for (Index i = 0; i < n * Size; i = next_start(i, plane_step, n * Size)) {
    split_channels<Size, Channels>(out + i, in + i * Channels, plane_bytes);
  }
}

template <Index Size, int Channels>
void merge_row(Index n, std::byte* out, const std::byte* in, Index plane_bytes) {
  for (Index i = 0; i < n * Size; i = next_start(i, plane_step, n * Size)) {
    merge_channels<Size, Channels>(out + i * Channels, in + i, plane_bytes);
  }
}
