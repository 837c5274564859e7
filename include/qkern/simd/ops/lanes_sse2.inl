// The ops that the normalizations add: parts of a vector, moves between its lanes, and the square root.

#include <qkern/simd/ops/lanes_x86.inl>

QKERN_INLINE F32 load_first(const float* from, Index count) { return load_segment_start(from, count); }
QKERN_INLINE void store_first(float* to, Index count, F32 x) { store_segment_start(to, count, x); }

QKERN_INLINE F32 lane_numbers() { return _mm_setr_ps(0, 1, 2, 3); }

template <Index Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  return _mm_shuffle_ps(x.data, x.data, Distance == 2 ? _MM_SHUFFLE(1, 0, 3, 2) : _MM_SHUFFLE(2, 3, 0, 1));
}

QKERN_INLINE F32 square_root(F32 x) { return _mm_sqrt_ps(x); }
