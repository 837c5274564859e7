// Encodes codes of 8 bits or fewer by a multiply, and divides only near a tie.
//
// `x / scale + zero_point + 1/2` is estimated in 16.16 fixed point, so that the high 16 bits are the code by either tie
// rule, unless the low 16 are near zero. Wherever a code does not saturate, the estimate is off by under 3.5 in its
// last place: 1 from the reciprocal, a half each from the product, the sum and the rule's own rounding, and under 1
// from truncating. So with 4 added, low bits of 8 or more are safe. NaN, and whatever is out of range, give 0 or
// saturate.

/// Elements that one test for ties covers.
inline constexpr Index screened_length = 4 * quad_lanes;

/// The terms of the multiply-add that makes the estimate, for a moderate scale.
inline constexpr float estimate_unit = 0x1p16f;
QKERN_INLINE F32 estimate_addend(I32 zero_point) { return to_float(shift_left<16>(zero_point) + splat(0x8000 + 4)); }

/// Stores those for any scale.
QKERN_INLINE void store_estimate(float* factors, float* addends, F32 scale, I32 zero_point) {
  // With an extreme scale, a reciprocal is subnormal or infinite. NaN then sends every element to the divider.
  const I32 size = magnitude_bits(scale);
  const I32 moderate = clamp(size, as_bits(splat(1 / moderate_scale)), as_bits(splat(moderate_scale)));
  store(factors, divide(splat(estimate_unit),
                        as_float(select(equal(size, moderate), as_bits(scale), splat_bits(f32_quiet_nan)))));
  store(addends, estimate_addend(zero_point));
}

/// The estimates for `Places` pairs of parameters.
template <Index Places, Spacing Each>
class Screen {
 public:
  /// For one scale, which is moderate.
  QKERN_INLINE void set(float scale, std::int32_t zero_point) {
    store(factors_.items, splat(estimate_unit / scale));
    store(addends_.items, estimate_addend(splat(zero_point)));
  }

  /// `n` is a multiple of `lanes`.
  QKERN_INLINE void set(Index n, const float* scales, const std::int32_t* zero_points) {
    for (Index k = 0; k < n; k += lanes)
      store_estimate(factors_.items + k, addends_.items + k, load(scales + k), load(zero_points + k));
  }

  /// Stores `Length` codes from place `first` on, and says whether they can be trusted.
  template <class Format, Index Length = screened_length>
  QKERN_INLINE bool encode(std::byte* out, const float* in, Index first, Traffic traffic) const {
    constexpr bool is_long = Length == screened_length;
    // Narrow vectors fetch ahead for all the quads after one test. Whole lines do so quad by quad, below.
    if (is_long && !moves_whole_lines && traffic != Traffic::Cached) [[unlikely]] {
      for (Index i = 0; i < Length; i += quad_lanes) read_ahead(in + i);
    }
    const QuadParameter<float, Each> factor_at(factors_.items + first);
    const QuadParameter<float, Each> addend_at(addends_.items + first);
    auto* codes = reinterpret_cast<typename Format::Storage*>(out);
    U16 least{};
    QKERN_UNROLL
    for (Index i = 0; i < Length; i += quad_lanes) {
      const Quad<F32> factor = factor_at[i];
      const Quad<F32> addend = addend_at[i];
      const Quad<F32> reals = is_long && moves_whole_lines ? read_reals(in + i, traffic) : load_quad(in + i);
      Quad<I32> x;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = truncate(multiply_add(reals[k], factor[k], addend[k]));
      const U16 of_quad = min(min(as<U16>(x[0]), as<U16>(x[1])), min(as<U16>(x[2]), as<U16>(x[3])));
      least = i == 0 ? of_quad : min(least, of_quad);
      store_high_shorts(codes + i, clamped_shorts<Format>(high_shorts(x[0], x[1])),
                        clamped_shorts<Format>(high_shorts(x[2], x[3])));
    }
    // Only the low shorts count. The high ones are masked to 0 and compared with 1, so they never match.
    return !any_equal(as<I16>(as<I32>(least) & splat(0xfff8)), as<I16>(splat(0x1'0000)));
  }

 private:
  alignas(F32) Vectors<float, int{Places}> factors_;
  alignas(F32) Vectors<float, int{Places}> addends_;
};

template <class Format>
QKERN_COLD void divide_briefly(Index n, std::byte* out, const float* in, const float* scale,
                               const std::int32_t* zero_point, Rounding rule) {
  encode_affine<Format, Spacing::Uniform>(n, out, in, scale, zero_point, rule, Traffic::Cached);
}

/// A `BriefLoop`. A tie sends all of its elements to the divider, so that it needs no stack frame.
template <class Format>
QKERN_NOINLINE void encode_screened_briefly(Index n, std::byte* out, const float* in, const float* scale,
                                            const std::int32_t* zero_point, Rounding rule) {
  Screen<lanes, Spacing::Uniform> screen;
  screen.set(*scale, *zero_point);
  for (Index i = 0; i < n; i += chunk) {
    if (!screen.encode<Format, chunk>(out + i, in + i, 0, Traffic::Cached)) [[unlikely]]
      return divide_briefly<Format>(n, out, in, scale, zero_point, rule);
  }
}

/// For one scale, whose magnitude is moderate.
template <class Format>
QKERN_NOINLINE void encode_screened(Index n, std::byte* out, const float* in, const float* scale,
                                    const std::int32_t* zero_point, Rounding rule, Traffic traffic) {
  constexpr Index length = Tag::is_compact ? chunk : screened_length;
  Screen<lanes, Spacing::Uniform> screen;
  screen.set(*scale, *zero_point);
  for (const float* end = in + (n & -length); in != end; in += length, out += length) {
    if (!screen.encode<Format, length>(out, in, 0, traffic)) [[unlikely]]
      encode_affine<Format, Spacing::Uniform>(length, out, in, scale, zero_point, rule, Traffic::Cached);
  }
  if constexpr (!Tag::is_compact) {
    if (n % length != 0) encode_screened_briefly<Format>(n % length, out, in, scale, zero_point, rule);
  }
}

/// `n` is a multiple of `screened_length`.
template <class Format>
void encode_affine_cyclic(Index n, std::byte* out, const float* in, const float* scales,
                          const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  Screen<cycle_length, Spacing::PerElement> screen;
  screen.set(cycle_length, scales, zero_points);
  Index first = 0;
  for (const float* end = in + n; in != end; in += screened_length, out += screened_length) {
    if (!screen.encode<Format>(out, in, first, traffic)) [[unlikely]] {
      encode_affine<Format, Spacing::PerElement>(screened_length, out, in, scales + first, zero_points + first, rule,
                                                 Traffic::Cached);
    }
    first = first + screened_length == cycle_length ? 0 : first + screened_length;
  }
}

/// One division gives the reciprocals of all the bundles that a test covers.
template <class Format>
void encode_affine_bundles(Index n, std::byte* out, const float* in, const float* scales,
                           const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  static_assert(screened_length == lanes * bundle_length);
  constexpr Index at_once = 64;  // Bundles that are set together, so that no element waits for a division.
  Screen<at_once, Spacing::PerBundle> screen;
  while (n >= screened_length) {
    const Index bundles = lesser(n / screened_length * lanes, at_once);
    screen.set(bundles, scales, zero_points);
    for (Index k = 0; k < bundles; k += lanes, in += screened_length, out += screened_length) {
      if (!screen.encode<Format>(out, in, k, traffic)) [[unlikely]] {
        encode_affine<Format, Spacing::PerBundle>(screened_length, out, in, scales + k, zero_points + k, rule,
                                                  Traffic::Cached);
      }
    }
    n -= bundles * bundle_length;
    scales += bundles;
    zero_points += bundles;
  }
  if (n > 0) encode_affine<Format, Spacing::PerBundle>(n, out, in, scales, zero_points, rule, traffic);
}

/// With no fused multiply-add, a screen gains too little over a division to be worth its compile time.
template <class Format>
constexpr EncodeLoop encode_loop_for_bundles() {
  if constexpr (sizeof(typename Format::Storage) == 1 && Tag::fuses_multiply_add) {
    return &encode_affine_bundles<Format>;
  } else {
    return &encode_affine<Format, Spacing::PerBundle>;
  }
}
