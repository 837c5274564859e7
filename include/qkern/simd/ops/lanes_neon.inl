// The ops that the normalizations add: parts of a vector, moves between its lanes, and the square root.

QKERN_INLINE F32 load_first(const float* from, Index count) {
  const float32x2_t zeros = vdup_n_f32(0);
  if (count == 1) return vcombine_f32(vld1_lane_f32(from, zeros, 0), zeros);
  return vcombine_f32(vld1_f32(from), count == 2 ? zeros : vld1_lane_f32(from + 2, zeros, 0));
}

QKERN_INLINE void store_first(float* to, Index count, F32 x) {
  if (count == 1) {
    vst1q_lane_f32(to, x.data, 0);
  } else {
    vst1_f32(to, vget_low_f32(x));
    if (count == 3) vst1q_lane_f32(to + 2, x.data, 2);
  }
}

QKERN_INLINE F32 lane_numbers() { return float32x4_t{0, 1, 2, 3}; }

template <Index Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  return Distance == 2 ? vextq_f32(x.data, x.data, 2) : vrev64q_f32(x.data);
}

QKERN_INLINE F32 square_root(F32 x) {
#if defined(__aarch64__)
  return vsqrtq_f32(x);
#else  // Only Armv7's scalar unit has one.
  return float32x4_t{__builtin_sqrtf(x.data[0]), __builtin_sqrtf(x.data[1]), __builtin_sqrtf(x.data[2]),
                     __builtin_sqrtf(x.data[3])};
#endif
}
