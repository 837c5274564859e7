// The ops that the normalizations add: parts of a vector, moves between its lanes, and the square root.

#include <qkern/simd/ops/lanes_x86.inl>

QKERN_INLINE F32 load_first(const float* from, Index count) {
  if (count < 4) return _mm256_zextps128_ps256(load_segment_start(from, count));
  const F32 low = _mm256_zextps128_ps256(_mm_loadu_ps(from));
  return count == 4 ? low : _mm256_insertf128_ps(low, load_segment_start(from + 4, count - 4), 1);
}

QKERN_INLINE void store_first(float* to, Index count, F32 x) {
  if (count < 4) return store_segment_start(to, count, _mm256_castps256_ps128(x));
  _mm_storeu_ps(to, _mm256_castps256_ps128(x));
  if (count > 4) store_segment_start(to + 4, count - 4, _mm256_extractf128_ps(x, 1));
}

QKERN_INLINE F32 lane_numbers() { return _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7); }

template <Index Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  if constexpr (Distance == 4) return _mm256_permute2f128_ps(x, x, 1);
  return _mm256_shuffle_ps(x, x, Distance == 2 ? _MM_SHUFFLE(1, 0, 3, 2) : _MM_SHUFFLE(2, 3, 0, 1));
}

QKERN_INLINE F32 square_root(F32 x) { return _mm256_sqrt_ps(x); }
