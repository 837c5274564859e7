// Encodes with one scale, and gives the codes of true division without waiting for the divider.

template <class Format, Ties Rule, class Scaler>
QKERN_INLINE void encode_scaled(Index n, typename Format::Storage* codes, const float* in, Scaler to_steps,
                                std::int32_t zero_point, Traffic traffic) {
  const Quad<I32> zero_points = QuadParameter<std::int32_t, Spacing::Uniform>(&zero_point)[0];
  for (const float* end = in + n; in != end; in += block, codes += block) {
    Vectors<Quad<F32>, block / quad_lanes> steps;  // All loads come first, so that an in-order core need not wait.
    QKERN_UNROLL
    for (int q = 0; q < block / quad_lanes; ++q) steps[q] = to_steps(read_reals(in + q * quad_lanes, traffic), 0);
    QKERN_UNROLL
    for (int q = 0; q < block / quad_lanes; ++q)
      store_codes<Format>(codes + q * quad_lanes, steps[q], zero_points, Rule);
  }
}

/// Elements that one test for ties covers.
inline constexpr Index screened_length = 4 * quad_lanes;

/// Estimates `x / scale + zero_point + 1/2` in 16.16 fixed point, so that the high half is the code by either tie rule,
/// unless the low half is near zero. Wherever a code of 8 bits does not saturate, the estimate is off by under 3.5 in
/// its last place: 1 from the reciprocal, a half each from the product, the sum and true division's own rounding, and
/// under 1 from truncating. So with 4 added, a low half of 8 or more is safe. NaN, and what is out of range, give 0.
class TieScreen {
 public:
  QKERN_INLINE TieScreen(float scale, std::int32_t zero_point)
      : factor_(0x1p16f / scale), addend_(static_cast<float>(zero_point * 0x1'0000 + 0x8000 + 4)) {}

  /// Stores `screened_length` codes, and says whether they can be trusted.
  template <class Format>
  QKERN_INLINE bool encode(typename Format::Storage* codes, const float* in) const {
    I32 least = splat(-1);
    QKERN_UNROLL
    for (Index i = 0; i < screened_length; i += quad_lanes) {
      Quad<I32> x;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        x[k] = truncate(multiply_add(load(in + i + k * lanes), splat(factor_), splat(addend_)));
        least = i + k == 0 ? x[k] : min_unsigned_halves(least, x[k]);
        x[k] = shift_right<16>(x[k]);
      }
      store_byte_codes<Format>(codes + i, packed_halves(x));
    }
    return !any_half_equal(least & splat(0xfff8), splat(0x1'0000));  // The high halves, 0 and 1, never match.
  }

 private:
  float factor_;
  float addend_;
};

template <class Format>
void encode_affine_uniform(Index n, std::byte* out, const float* in, const float* scales,
                           const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  using Code = typename Format::Storage;
  constexpr Ties even = Ties::ToEven;
  auto* codes = reinterpret_cast<Code*>(out);
  const float scale = *scales;
  const std::int32_t zero_point = *zero_points;
  const bool is_moderate = 0x1p-64f <= scale && scale <= 0x1p64f;  // No reciprocal, or part of one, is subnormal.
  const bool is_power_of_two = is_moderate && bits_of(scale) << 9 == 0;
  if (rule.ties == even && (rule.scaling == Scaling::Reciprocal || is_power_of_two)) {
    return encode_scaled<Format, even>(n, codes, in, Multiplier{1.0f / scale}, zero_point, traffic);
  }

  Index done = 0;
  const bool can_estimate = rule.scaling == Scaling::Divide && is_moderate && n >= screened_length;
  if constexpr (sizeof(Code) == 1 && !(fuses_multiply_add && conversions_saturate)) {
    // Where conversions saturate, a split reciprocal needs no test at all, and is cheaper still.
    const TieScreen screen(can_estimate ? scale : 1.0f, zero_point);
    for (; can_estimate && done <= n - screened_length; done += screened_length) {
      for (Index i = 0; traffic == Traffic::Memory && i < screened_length; i += quad_lanes) read_ahead(in + done + i);
      if (!screen.encode<Format>(codes + done, in + done)) [[unlikely]] {
        encode_affine<Format, Spacing::Uniform>(screened_length, out + done, in + done, scales, zero_points, rule,
                                                Traffic::Cached);
      }
    }
  } else if constexpr (sizeof(Code) < 4 && fuses_multiply_add) {
    if (can_estimate && SplitReciprocal::is_exact(scale, 8 * sizeof(Code))) {
      const SplitReciprocal split(scale);
      if (rule.ties == even) return encode_scaled<Format, even>(n, codes, in, split, zero_point, traffic);
      return encode_scaled<Format, Ties::AwayFromZero>(n, codes, in, split, zero_point, traffic);
    }
  }
  encode_affine<Format, Spacing::Uniform>(n - done, out + done, in + done, scales, zero_points, rule, traffic);
}
