// The loops of AffineCodec that serve any parameters and any rule.

QKERN_INLINE Quad<I32> rounded(const Quad<F32>& x, Ties ties) {
  if (ties == Ties::ToEven) [[likely]]
    return {round_even(x[0]), round_even(x[1]), round_even(x[2]), round_even(x[3])};
  return {round_away(x[0]), round_away(x[1]), round_away(x[2]), round_away(x[3])};
}

/// A conversion that failed gave INT_MIN, which packs to the least short.
QKERN_INLINE bool may_have_failed(const Shorts& x) {
  return !Tag::conversions_saturate && any_equal(min(x[0], x[1]), splat_shorts(-0x8000));
}

/// Saturated to 16 bits. NaN gives 0.
QKERN_INLINE Shorts rounded_shorts(const Quad<F32>& x, Ties ties) {
  const Shorts result = pack_shorts(rounded(x, ties));
  if (may_have_failed(result)) [[unlikely]]
    return pack_shorts(rounded(bounded(x), ties));
  return result;
}

// A 32-bit code and its zero point can be 33 bits apart, so the next two work on the high and the low 16 bits apart.

/// `float(code - zero_point)`. Both terms are exact, so their sum is the only rounding.
QKERN_INLINE F32 wide_steps(I32 code, I32 zero_point) {
  const I32 high = shift_right<16>(code) - shift_right<16>(zero_point);
  const I32 low = (code & splat(0xffff)) - (zero_point & splat(0xffff));
  return multiply_add(to_float(high), splat(0x1p16f), to_float(low));
}

/// `round(steps) + zero_point`, saturated to 32 bits.
QKERN_INLINE I32 wide_code(F32 steps, I32 zero_point, Ties ties) {
  const F32 finite = clamp(zero_if_nan(steps), splat(-0x1p33f), splat(0x1p33f));
  // The rest is exact and has the sign and parity of the whole, so it rounds as the whole would.
  const I32 whole_high = truncate(finite * splat(0x1p-16f));
  const F32 rest = multiply_add(to_float(whole_high), splat(-0x1p16f), finite);
  const I32 low = (ties == Ties::ToEven ? round_even(rest) : round_away(rest)) + (zero_point & splat(0xffff));
  const I32 high = whole_high + shift_right<16>(zero_point) + shift_right<16>(low);
  const I32 code = shift_left<16>(high) | (low & splat(0xffff));
  return select(greater(high, splat(0x7fff)), splat_bits(0x7fff'ffff),
                select(less(high, splat(-0x8000)), splat_bits(0x8000'0000), code));
}

template <class Format>
inline constexpr bool fills_storage = Format::lowest == std::numeric_limits<typename Format::Storage>::min() &&
                                      Format::highest == std::numeric_limits<typename Format::Storage>::max();

/// Clamps to the codes of a format of 8 bits or fewer, unless narrowing to its storage will.
template <class Format>
QKERN_INLINE I16 clamped_shorts(I16 x) {
  if constexpr (fills_storage<Format>) return x;
  return min(max(x, splat_shorts(Format::lowest)), splat_shorts(Format::highest));
}

/// Stores `clamp(steps + zero_point)`, for codes of 8 bits or fewer. Narrowing first halves the work.
template <class Format>
QKERN_INLINE void store_short_codes(typename Format::Storage* to, const Shorts& steps, const Quad<I32>& zero_points) {
  const Shorts zero = pack_shorts(zero_points);
  store_shorts(to, clamped_shorts<Format>(add_saturated(steps[0], zero[0])),
               clamped_shorts<Format>(add_saturated(steps[1], zero[1])));
}

/// Stores `clamp(round(steps) + zero_point)`.
template <class Format>
QKERN_INLINE void store_codes(typename Format::Storage* to, const Quad<F32>& steps, const Quad<I32>& zero_points,
                              Ties ties) {
  if constexpr (sizeof(*to) == 1) {
    store_short_codes<Format>(to, rounded_shorts(steps, ties), zero_points);
  } else {
    Quad<I32> x;
    if constexpr (sizeof(*to) == 2) x = rounded(convertible(steps), ties);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      x[k] = sizeof(*to) == 2 ? add_zero_point(x[k], zero_points[k]) : wide_code(steps[k], zero_points[k], ties);
      if constexpr (!fills_storage<Format>) {
        x[k] = clamp(x[k], splat(std::int32_t{Format::lowest}), splat(std::int32_t{Format::highest}));
      }
    }
    if constexpr (sizeof(*to) == 2) {
      store_saturated(to, x);
    } else {
      store_quad(to, x);
    }
  }
}

template <class Code, Spacing Each>
void decode_affine(Index n, float* out, const std::byte* in, const float* scales, const std::int32_t* zero_points,
                   Traffic traffic, Spacing spacing) {
  const auto* codes = reinterpret_cast<const Code*>(in);
  const QuadParameter<float, Each> scale_at(scales, spacing);
  const QuadParameter<std::int32_t, Each> zero_point_at(zero_points, spacing);
  traffic = for_output(traffic, out, n);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<I32> x;
    if constexpr (sizeof(Code) == 4) {
      x = load_quad(codes + i);
    } else {
      x = load_widened(codes + i);
    }
    const Quad<I32> zero_point = zero_point_at[i];
    Quad<F32> y = scale_at[i];
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      y[k] = y[k] * (sizeof(Code) == 4 ? wide_steps(x[k], zero_point[k]) : to_float(x[k] - zero_point[k]));
    }
    write_reals(out + i, y, traffic);
  }
}

template <class Format, Spacing Each>
QKERN_NOINLINE void encode_spaced(Index n, std::byte* out, const float* in, const float* scales,
                                  const std::int32_t* zero_points, Rounding rule, Traffic traffic, Spacing spacing) {
  auto* codes = reinterpret_cast<typename Format::Storage*>(out);
  const AnyScaler<Each> to_steps{QuadParameter<float, Each>(scales, spacing), rule.scaling};
  const QuadParameter<std::int32_t, Each> zero_point_at(zero_points, spacing);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> x = read_reals(in + i, traffic);
    if constexpr (sizeof(*codes) == 1 && !Tag::conversions_saturate) {  // One test then finds bad scales too.
      Shorts steps = pack_shorts(rounded(to_steps.unchecked(x, i), rule.ties));
      if (may_have_failed(steps)) [[unlikely]]
        steps = pack_shorts(rounded(bounded(to_steps(load_quad(in + i), i)), rule.ties));
      store_short_codes<Format>(codes + i, steps, zero_point_at[i]);
    } else {
      store_codes<Format>(codes + i, to_steps(x, i), zero_point_at[i], rule.ties);
    }
  }
}

/// A split reciprocal costs less than a screen only where its results need no test for NaN and overflow.
template <class Format>
inline constexpr bool screens =
    sizeof(typename Format::Storage) == 1 && !(Tag::fuses_multiply_add && Tag::conversions_saturate);

/// It mostly waits for the divider, so the spacings whose work mostly goes to a screen share one loop.
template <class Format, Spacing Each>
void encode_affine(Index n, std::byte* out, const float* in, const float* scales, const std::int32_t* zero_points,
                   Rounding rule, Traffic traffic) {
  constexpr bool shares = (screens<Format> && Each != Spacing::PerElement) || Tag::is_compact;
  encode_spaced<Format, shares ? Spacing::Any : Each>(n, out, in, scales, zero_points, rule, traffic, Each);
}
