// The rows of Reach.

QKERN_INLINE void include_in_reach(I32& below, I32& above, F32 x) {
  below = max(below, as_bits(x) ^ splat_bits(f32_sign));
  above = max(above, as_bits(x));
}

inline Reach reach_row(Index n, const float* in) {
  const I32 zero = splat(0);
  Quad<I32> below{zero, zero, zero, zero};
  Quad<I32> above = below;
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) include_in_reach(below[k], above[k], load(in + i + k * lanes));
  }
  return {largest_lane(max(max(below[0], below[1]), max(below[2], below[3]))),
          largest_lane(max(max(above[0], above[1]), max(above[2], above[3])))};
}

inline void column_reach_row(Index n, std::int32_t* belows, std::int32_t* aboves, const float* in) {
  for (Index i = 0; i < n; i += lanes) {
    I32 below = load(belows + i);
    I32 above = load(aboves + i);
    include_in_reach(below, above, load(in + i));
    store(belows + i, below);
    store(aboves + i, above);
  }
}
