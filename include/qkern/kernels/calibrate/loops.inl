// The loops that find reaches, and choose parameters for them.

inline Reach reach_loop(Index n, const float* in) {
  const I32 sign = splat_bits(f32_sign);
  // As unsigned numbers, negative floats are the greatest, so the sign can be flipped once, at the end.
  I32 below = sign;
  I32 above = splat(0);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> reals = load_quad(in + i);
    const Quad<I32> x{as_bits(reals[0]), as_bits(reals[1]), as_bits(reals[2]), as_bits(reals[3])};
    below = max_unsigned(below, max_unsigned(max_unsigned(x[0], x[1]), max_unsigned(x[2], x[3])));
    above = max(above, max(max(x[0], x[1]), max(x[2], x[3])));
  }
  return {largest_lane(below ^ sign), largest_lane(above)};
}

/// The greatest of some 16-bit lanes, in the top of a word.
QKERN_INLINE std::int32_t largest_short(I16 x) {
  return largest_lane(max(as<I32>(x), shift_left<16>(as<I32>(x)))) & -0x10000;
}

inline Reach short_reach_loop(Index n, const std::uint16_t* in) {
  I16 below = splat_shorts(0);
  I16 above = splat_shorts(0);
  for (Index i = 0; i < n; i += quad_lanes) {
    const I16 sign = splat_shorts(-0x8000);
    const Shorts x{as<I16>(load_bytes(in + i)), as<I16>(load_bytes(in + i + 2 * lanes))};
    below = max(below, max(x[0] ^ sign, x[1] ^ sign));
    above = max(above, max(x[0], x[1]));
  }
  return {largest_short(below), largest_short(above)};
}

inline void column_reach_loop(Runs runs, std::int32_t* belows, std::int32_t* aboves, const float* in) {
  for (Index i = 0; i < runs.length; i += lanes) {
    I32 below = load(belows + i);
    I32 above = load(aboves + i);
    for (Index at = i; at < runs.size(); at += runs.length) {
      const I32 x = as_bits(load(in + at));
      below = max(below, x ^ splat_bits(f32_sign));
      above = max(above, x);
    }
    store(belows + i, below);
    store(aboves + i, above);
  }
}

inline Index choose_loop(Index n, float* scales, std::int32_t* zero_points, const std::int32_t* belows,
                         const std::int32_t* aboves, const OrdinaryRule& given) {
  const OrdinaryRule rule = given;  // A copy, which the stores cannot alias.
  Index i = 0;
  for (; i + lanes <= n; i += lanes) {
    const F32 below = as_float(load(belows + i));
    const F32 above = as_float(load(aboves + i));
    const F32 scale = divide(rule.is_symmetric ? max(below, above) : above + below, splat(rule.steps));
    if (!all(both(less(splat(rule.least_scale), scale), less(scale, splat(0x1p100f))))) break;
    store(scales + i, scale);
    if (zero_points == nullptr) continue;
    I32 zero_point = splat(rule.offset);
    if (!rule.is_symmetric) {
      const F32 code = splat(rule.base) + divide(below, scale);
      zero_point = zero_point + (rule.ties == Ties::ToEven ? round_even(code) : round_away(code));
      zero_point = clamp(zero_point, splat(rule.lowest), splat(rule.highest));
    }
    store(zero_points + i, zero_point);
  }
  return i;
}

QKERN_LAZY ReachLoops reach_loops(Tag) { return {&reach_loop, &short_reach_loop, &column_reach_loop, &choose_loop}; }
