// Byte shuffles that SSE2 and AVX2 build in the same way from their own.

// x86 has no structured loads, so channels go through the perfect shuffle, 32 bytes of each plane per segment.
inline constexpr Index plane_step = 32 * segments;

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  Vectors<Bytes, 2 * Channels> x;
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) x[k] = load_segments(pixels + 16 * k, pixels + 16 * k + 32 * Channels);
  x = transposed<Size, 32 / Size>(x);
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) store_segments(planes + k / 2 * plane_bytes + k % 2 * 16, 32, x[k]);
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  Vectors<Bytes, 2 * Channels> x;
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) {
    const std::byte* from = planes + k / 2 * plane_bytes + k % 2 * 16;
    x[k] = load_segments(from, from + 16 * segments);
  }
  if constexpr (Channels != 3) {
    x = transposed<Size, Channels>(x);
  } else {  // Three is no power of two, so undo the shuffles of split_channels instead.
    QKERN_UNROLL
    for (Index rows = 32 / Size; rows > 1; rows /= 2) {
      const Vectors<Bytes, 2> a = unzip<Size>(x[0], x[1]);
      const Vectors<Bytes, 2> b = unzip<Size>(x[2], x[3]);
      const Vectors<Bytes, 2> c = unzip<Size>(x[4], x[5]);
      x = {a[0], b[0], c[0], a[1], b[1], c[1]};
    }
  }
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) store_segments(pixels + 16 * k, 32 * Channels, x[k]);
}
