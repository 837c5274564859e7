// The loops of Reach.

QKERN_INLINE void include_in_reach(I32& below, I32& above, F32 x) {
  below = max(below, as_bits(x) ^ splat_bits(f32_sign));
  above = max(above, as_bits(x));
}

/// It runs backwards: whatever made the input left its end in the cache, and whatever comes next begins at its start.
inline Reach reach_loop(Index n, const float* in) {
  const I32 sign = splat_bits(f32_sign);
  // As unsigned numbers, negative floats are the greatest, so the sign can be flipped once, at the end.
  I32 below = sign;
  I32 above = splat(0);
  for (Index i = n - quad_lanes; i >= 0; i -= quad_lanes) {
    const Quad<F32> reals = load_quad(in + i);
    const Quad<I32> x{as_bits(reals[0]), as_bits(reals[1]), as_bits(reals[2]), as_bits(reals[3])};
    below = max_unsigned(below, max_unsigned(max_unsigned(x[0], x[1]), max_unsigned(x[2], x[3])));
    above = max(above, max(max(x[0], x[1]), max(x[2], x[3])));
  }
  return {largest_lane(below ^ sign), largest_lane(above)};
}

inline void column_reach_loop(Index n, std::int32_t* belows, std::int32_t* aboves, const float* in) {
  for (Index i = 0; i < n; i += lanes) {
    I32 below = load(belows + i);
    I32 above = load(aboves + i);
    include_in_reach(below, above, load(in + i));
    store(belows + i, below);
    store(aboves + i, above);
  }
}

inline ReachLoops reach_loops(Tag) { return {&reach_loop, &column_reach_loop}; }
