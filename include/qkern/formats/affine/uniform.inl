// Encodes with one scale, and gives the codes of true division without waiting for the divider.

template <class Format, Ties Rule, class Scaler>
QKERN_NOINLINE void encode_scaled(Index n, typename Format::Storage* codes, const float* in, Scaler to_steps,
                                  std::int32_t zero_point, Traffic traffic) {
  constexpr int quads = chunk / quad_lanes;
  const Quad<I32> zero_points = QuadParameter<std::int32_t, Spacing::Uniform>(&zero_point)[0];
  QKERN_UNROLL_BY(moves_whole_lines ? 4 : 1)
  for (const float* end = in + n; in != end; in += chunk, codes += chunk) {
    Vectors<Quad<F32>, quads> steps;  // All loads come first, so that an in-order core need not wait.
    QKERN_UNROLL
    for (int q = 0; q < quads; ++q) steps[q] = to_steps(read_reals(in + q * quad_lanes, traffic), 0);
    if (std::is_same_v<Format, AffineCodec<std::int16_t>> && zero_point == 0) {  // As 16-bit codes nearly always are.
      QKERN_UNROLL
      for (int q = 0; q < quads; ++q) {
        const Shorts x = rounded_shorts(steps[q], Rule);
        store_shorts(codes + q * quad_lanes, x[0], x[1]);
      }
    } else {
      QKERN_UNROLL
      for (int q = 0; q < quads; ++q) store_codes<Format>(codes + q * quad_lanes, steps[q], zero_points, Rule);
    }
  }
}

template <class Format>
void encode_affine_uniform(Index n, std::byte* out, const float* in, const float* scales,
                           const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  using Code = typename Format::Storage;
  [[maybe_unused]] constexpr Ties even = Ties::ToEven;
  auto* codes = reinterpret_cast<Code*>(out);
  const float scale = *scales;
  const float size = float_of(detail::magnitude_bits(scale));
  const bool is_moderate = 1 / moderate_scale <= size && size <= moderate_scale;
  [[maybe_unused]] const bool has_exact_reciprocal = is_moderate && bits_of(scale) << 9 == 0;
  // With whole lines, the screen is faster than multiplying. A power of two still multiplies, since it has many ties.
  [[maybe_unused]] const bool multiplies = rule.scaling == Scaling::Reciprocal && size >= least_invertible &&
                                           !(moves_whole_lines && screens<Format> && is_moderate);
  if constexpr (sizeof(Code) > 1 || !Tag::is_compact) {  // A compact target leaves these to the screen.
    if (rule.ties == even && (multiplies || has_exact_reciprocal)) {
      return encode_scaled<Format, even>(n, codes, in, Multiplier{1.0f / scale}, *zero_points, traffic);
    }
  }

  if constexpr (screens<Format>) {
    if (is_moderate) return encode_screened<Format>(n, out, in, scales, zero_points, rule, traffic);
  } else if constexpr (sizeof(Code) < 4 && Tag::fuses_multiply_add) {
    if (rule.scaling == Scaling::Divide && splits_exactly(scale, 8 * sizeof(Code))) {
      const SplitScaler split{split_reciprocal(scale)};
      if (rule.ties == even) return encode_scaled<Format, even>(n, codes, in, split, *zero_points, traffic);
      return encode_scaled<Format, Ties::AwayFromZero>(n, codes, in, split, *zero_points, traffic);
    }
  }
  encode_affine<Format, Spacing::Uniform>(n, out, in, scales, zero_points, rule, traffic);
}
