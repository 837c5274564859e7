// The rows of AffineCodec.

template <Ties Rule>
QKERN_INLINE I32 round_to_int(F32 x) {
  return Rule == Ties::ToEven ? round_even(x) : round_away(x);
}

// A 32-bit code and its zero point can be 33 bits apart, so the next two work on high and low halves of 16 bits.

/// `float(code - zero_point)`. Both terms are exact, so their sum is the only rounding.
QKERN_INLINE F32 wide_steps(I32 code, I32 zero_point) {
  const I32 high = shift_right<16>(code) - shift_right<16>(zero_point);
  const I32 low = (code & splat(0xffff)) - (zero_point & splat(0xffff));
  return multiply_add(to_float(high), splat(0x1p16f), to_float(low));
}

/// `round(steps) + zero_point`, saturated to 32 bits.
template <Ties Rule>
QKERN_INLINE I32 wide_code(F32 steps, I32 zero_point) {
  const F32 bounded = clamp(zero_if_nan(steps), splat(-0x1p33f), splat(0x1p33f));
  // The rest is exact and has the sign and parity of the whole, so it rounds as the whole would.
  const I32 whole_high = truncate(bounded * splat(0x1p-16f));
  const F32 rest = multiply_add(to_float(whole_high), splat(-0x1p16f), bounded);
  const I32 low = round_to_int<Rule>(rest) + (zero_point & splat(0xffff));
  const I32 high = whole_high + shift_right<16>(zero_point) + shift_right<16>(low);
  const I32 code = shift_left<16>(high) | (low & splat(0xffff));
  return select(high > splat(0x7fff), splat_bits(0x7fff'ffff),
                select(high < splat(-0x8000), splat_bits(0x8000'0000), code));
}

template <class Format, bool Varying>
void decode_affine(Index n, float* out, const std::byte* in, const float* scales, const std::int32_t* zero_points) {
  using Code = typename Format::Storage;
  const auto* codes = reinterpret_cast<const Code*>(in);
  const Parameter<float, Varying> scale(scales);
  const Parameter<std::int32_t, Varying> zero_point(zero_points);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<I32> x;
    if constexpr (sizeof(Code) == 4) {
      x = load_quad(codes + i);
    } else {
      x = load_widened(codes + i);
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = i + k * lanes;
      const F32 steps = sizeof(Code) == 4 ? wide_steps(x[k], zero_point[at]) : to_float(x[k] - zero_point[at]);
      store(out + at, steps * scale[at]);
    }
  }
}

template <class Format, Scaling Method, Ties Rule, bool Varying>
void encode_affine(Index n, std::byte* out, const float* in, const float* scales, const std::int32_t* zero_points,
                   Rounding /*rule*/) {
  using Code = typename Format::Storage;
  using Limits = std::numeric_limits<Code>;
  auto* codes = reinterpret_cast<Code*>(out);
  const Scaler<Method, Varying> to_steps(scales);
  const Parameter<std::int32_t, Varying> zero_point(zero_points);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> steps = load_quad(in + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) steps[k] = to_steps(steps[k], i + k * lanes);
    if constexpr (sizeof(Code) < 4) steps = convertible(steps);

    Quad<I32> result;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      if constexpr (sizeof(Code) == 4) {
        result[k] = wide_code<Rule>(steps[k], zero_point[i + k * lanes]);
      } else {
        result[k] = add_zero_point(round_to_int<Rule>(steps[k]), zero_point[i + k * lanes]);
      }
      if constexpr (Format::lowest != Limits::min() || Format::highest != Limits::max()) {
        result[k] = clamp(result[k], splat(std::int32_t{Format::lowest}), splat(std::int32_t{Format::highest}));
      }
    }
    if constexpr (sizeof(Code) == 4) {
      store_quad(codes + i, result);
    } else {
      store_saturated(codes + i, result);
    }
  }
}
