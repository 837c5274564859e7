// SSE2's ops that reorder bytes.

inline constexpr Index segments = 1;

QKERN_INLINE Bytes load_vector(const std::byte* from) { return {load_bits(from)}; }
QKERN_INLINE Bytes load_segments(const std::byte* first, const std::byte* /*second*/) { return load_vector(first); }
QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index /*segment*/) { store_bytes(to, x); }

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  if constexpr (Size == 1) return {{{_mm_unpacklo_epi8(a.data, b.data)}, {_mm_unpackhi_epi8(a.data, b.data)}}};
  if constexpr (Size == 2) return {{{_mm_unpacklo_epi16(a.data, b.data)}, {_mm_unpackhi_epi16(a.data, b.data)}}};
  if constexpr (Size == 4) return {{{_mm_unpacklo_epi32(a.data, b.data)}, {_mm_unpackhi_epi32(a.data, b.data)}}};
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> unzip(Bytes a, Bytes b) {
  if constexpr (Size == 1) {
    const __m128i low = _mm_set1_epi16(0xff);
    return {{{_mm_packus_epi16(_mm_and_si128(a.data, low), _mm_and_si128(b.data, low))},
             {_mm_packus_epi16(_mm_srli_epi16(a.data, 8), _mm_srli_epi16(b.data, 8))}}};
  } else {
    Vectors<Bytes, 2> x{a, b};
    QKERN_UNROLL
    for (Index rows = 16 / Size; rows > 1; rows /= 2) x = zip<Size>(x[0], x[1]);
    return x;
  }
}

#include <qkern/simd/ops/shuffles.inl>

// SSE2 cannot pick single bytes, so channels go through the perfect shuffle, two vectors of each plane at a time.
inline constexpr Index plane_width = 32;

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  Vectors<Bytes, 2 * Channels> x;
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) x[k] = load_vector(pixels + 16 * k);
  x = transposed<Size, plane_width / Size>(x);
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) store_bytes(planes + k / 2 * plane_bytes + k % 2 * 16, x[k]);
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  Vectors<Bytes, 2 * Channels> x;
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) x[k] = load_vector(planes + k / 2 * plane_bytes + k % 2 * 16);
  if constexpr (Channels != 3) {
    x = transposed<Size, Channels>(x);
  } else {  // Three is no power of two, so undo the shuffles of split_channels instead.
    for (Index rows = plane_width / Size; rows > 1; rows /= 2) {
      const Vectors<Bytes, 2> a = unzip<Size>(x[0], x[1]);
      const Vectors<Bytes, 2> b = unzip<Size>(x[2], x[3]);
      const Vectors<Bytes, 2> c = unzip<Size>(x[4], x[5]);
      x = {a[0], b[0], c[0], a[1], b[1], c[1]};
    }
  }
  QKERN_UNROLL
  for (int k = 0; k < 2 * Channels; ++k) store_bytes(pixels + 16 * k, x[k]);
}
