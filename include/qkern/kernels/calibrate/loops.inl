// The loops that find reaches, and choose parameters for them.

/// The reach in each lane, of floats as `I32` or `I16`. As unsigned numbers, negative floats are the greatest, so their
/// sign need be flipped only once, at the end.
template <class Vector>
struct LaneReaches {
  Vector below;
  Vector above;

  QKERN_INLINE void include(const Quad<Vector>& x) {
    below = max_unsigned(below, max_unsigned(max_unsigned(x[0], x[1]), max_unsigned(x[2], x[3])));
    above = max(above, max(max(x[0], x[1]), max(x[2], x[3])));
  }
};

inline Reach reach_loop(Index n, const float* in) {
  const I32 sign = splat_bits(f32_sign);
  LaneReaches<I32> reach{sign, splat(0)};
  for (Index i = 0; i < n; i += quad_lanes) {
    reach.include({as<I32>(load_once(in + i)), as<I32>(load_once(in + i + lanes)),
                   as<I32>(load_once(in + i + 2 * lanes)), as<I32>(load_once(in + i + 3 * lanes))});
  }
  return {largest_lane(reach.below ^ sign), largest_lane(reach.above)};
}

/// The greatest of some 16-bit lanes, in the top of a word.
QKERN_INLINE std::int32_t largest_short(I16 x) {
  return largest_lane(max(as<I32>(x), shift_left<16>(as<I32>(x)))) & -0x10000;
}

/// Each turn takes two vectors from the first half and two from the second. The halves may overlap.
inline Reach short_reach_loop(Index n, const std::uint16_t* in) {
  const I16 sign = splat_shorts(-0x8000);
  LaneReaches<I16> reach{sign, splat_shorts(0)};
  const Index apart = n / 2 & -quad_lanes;
  for (const std::uint16_t* end = in + n - apart; in != end; in += quad_lanes) {
    reach.include({as<I16>(load_once(in)), as<I16>(load_once(in + 2 * lanes)), as<I16>(load_once(in + apart)),
                   as<I16>(load_once(in + apart + 2 * lanes))});
  }
  return {largest_short(reach.below ^ sign), largest_short(reach.above)};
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

QKERN_LAZY const ReachLoops* reach_loops(Tag) {
  static constexpr ReachLoops loops{&reach_loop, &short_reach_loop, &column_reach_loop, &choose_loop};
  return &loops;
}
