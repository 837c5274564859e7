// The first 1 to 3 floats of a 16-byte segment, for SSE2 and AVX2. AVX2's masked store is slow on AMD's cores.

QKERN_INLINE __m128 load_segment_start(const float* from, Index count) {
  if (count == 1) return _mm_load_ss(from);
  const __m128 pair = _mm_castsi128_ps(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)));
  return count == 2 ? pair : _mm_movelh_ps(pair, _mm_load_ss(from + 2));
}

QKERN_INLINE void store_segment_start(float* to, Index count, __m128 x) {
  if (count == 1) return _mm_store_ss(to, x);
  _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_castps_si128(x));
  if (count == 3) _mm_store_ss(to + 2, _mm_movehl_ps(x, x));
}
