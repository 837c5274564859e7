// What SSE2 and AVX2 share for want of mask registers.

struct Mask {
  I32 bits;
};

QKERN_INLINE Mask less(F32 a, F32 b) { return {a < b}; }
QKERN_INLINE Mask less(I32 a, I32 b) { return {a < b}; }
QKERN_INLINE Mask equal(F32 a, F32 b) { return {a == b}; }
QKERN_INLINE Mask equal(I32 a, I32 b) { return {a == b}; }
QKERN_INLINE Mask both(Mask a, Mask b) { return {a.bits & b.bits}; }
QKERN_INLINE bool all(Mask mask) { return QKERN_MM(movemask_ps)(F32(mask.bits)) == (1 << lanes) - 1; }
QKERN_INLINE bool any_equal(I16 a, I16 b) { return QKERN_MM(movemask_epi8)(Bytes(a == b)) != 0; }
QKERN_INLINE I32 select(Mask mask, I32 yes, I32 no) { return mask.bits ? yes : no; }

// The overrides that both share, and their helpers.

QKERN_INLINE F32 rsqrt_estimate(F32 x) { return QKERN_MM(rsqrt_ps)(x); }
QKERN_INLINE F32 zero_if(Mask mask, F32 x) { return QKERN_MM(andnot_ps)(F32(mask.bits), x); }
QKERN_INLINE F32 keep_if(Mask mask, F32 x) { return QKERN_MM(and_ps)(F32(mask.bits), x); }

/// The first 1 to 3 floats of a segment. AVX2 has a masked store, but it is slow on AMD's cores.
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
