// SSE2's ops that reorder bytes.

inline constexpr Index segments = 1;

QKERN_INLINE Bytes load_segments(const std::byte* first, const std::byte* /*second*/) { return {load_bits(first)}; }
QKERN_INLINE void store_segments(std::byte* first, Index /*distance*/, Bytes x) { store_bits(first, x.data); }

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
#include <qkern/simd/ops/shuffles_x86.inl>
