// AVX2's ops that reorder bytes.

inline constexpr Index segments = 2;

QKERN_INLINE Bytes load_segments(const std::byte* first, const std::byte* second) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_half(first)), load_half(second), 1);
}

QKERN_INLINE void store_segments(std::byte* first, Index distance, Bytes x) {
  store_half(first, _mm256_castsi256_si128(x));
  store_half(first + distance, _mm256_extracti128_si256(x, 1));
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  if constexpr (Size == 1) return {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
  if constexpr (Size == 2) return {_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)};
  if constexpr (Size == 4) return {_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)};
}

/// Moves the even elements of each segment to its low half, and the odd ones to its high half.
template <Index Size>
QKERN_INLINE Bytes evens_then_odds(Bytes x) {
  if constexpr (Size == 4) return _mm256_shuffle_epi32(x, _MM_SHUFFLE(3, 1, 2, 0));
  const __m128i order = Size == 1 ? _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15)
                                  : _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  return _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(order));
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> unzip(Bytes a, Bytes b) {
  const Bytes first = evens_then_odds<Size>(a);
  const Bytes second = evens_then_odds<Size>(b);
  return {_mm256_unpacklo_epi64(first, second), _mm256_unpackhi_epi64(first, second)};
}

#include <qkern/simd/ops/shuffles.inl>
#include <qkern/simd/ops/shuffles_x86.inl>
