// Encodes codes of 8 bits or fewer by a multiply, and divides only near a tie.
//
// `x / scale + zero_point + 1/2` is estimated in 16.16 fixed point, so that the high half is the code by either tie
// rule, unless the low half is near zero. Wherever a code does not saturate, the estimate is off by under 3.5 in its
// last place: 1 from the reciprocal, a half each from the product, the sum and the rule's own rounding, and under 1
// from truncating. So with 4 added, a low half of 8 or more is safe. NaN, and whatever is out of range, give 0 or
// saturate.

/// Elements that one test for ties covers.
inline constexpr Index screened_length = 4 * quad_lanes;

/// The multiply-add that makes the estimate, for `Length` places.
template <Index Length>
struct Screen {
  Vectors<F32, int{Length / lanes}> factors;
  Vectors<F32, int{Length / lanes}> addends;

  QKERN_INLINE void set(int k, F32 scale, I32 zero_point) {
    // With an extreme scale, a reciprocal is subnormal or infinite. NaN then sends every element to the divider.
    const I32 bits = as_bits(scale);
    const I32 moderate = clamp(bits, as_bits(splat(1 / moderate_scale)), as_bits(splat(moderate_scale)));
    factors[k] = divide(splat(0x1p16f), as_float(select(bits == moderate, bits, splat_bits(f32_quiet_nan))));
    addends[k] = to_float(shift_left<16>(zero_point) + splat(0x8000 + 4));
  }

  /// Stores `screened_length` codes from place `first` on, and says whether they can be trusted.
  template <class Format>
  QKERN_INLINE bool encode(typename Format::Storage* codes, const float* in, Index first) const {
    const F32* factor = factors.items + to_size(first) / lanes;
    const F32* addend = addends.items + to_size(first) / lanes;
    I32 least = splat(-1);
    QKERN_UNROLL
    for (Index i = 0; i < screened_length; i += quad_lanes) {
      Quad<I32> x;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        const Index at = Length == lanes ? 0 : i / lanes + k;
        x[k] = truncate(multiply_add(load(in + i + k * lanes), factor[at], addend[at]));
        least = i + k == 0 ? x[k] : min_unsigned_halves(least, x[k]);
      }
      store_high_halves(codes + i, clamped_halves<Format>(high_halves(x[0], x[1])),
                        clamped_halves<Format>(high_halves(x[2], x[3])));
    }
    return !any_half_equal(least & splat(0xfff8), splat(0x1'0000));  // The high halves, 0 and 1, never match.
  }
};

/// For `Uniform` or `Cyclic` parameters. `n` is a multiple of `screened_length`.
template <class Format, Spacing Each>
QKERN_INLINE void encode_screened(Index n, std::byte* out, const float* in, const float* scales,
                                  const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  constexpr bool cycles = Each == Spacing::Cyclic;
  constexpr Index length = cycles ? cycle_length : lanes;
  Screen<length> screen;
  for (int k = 0; k < length / lanes; ++k) {
    screen.set(k, cycles ? load(scales + k * lanes) : splat(*scales),
               cycles ? load(zero_points + k * lanes) : splat(*zero_points));
  }
  Index first = 0;
  for (const float* end = in + n; in != end; in += screened_length, out += screened_length) {
    if (traffic == Traffic::Memory) [[unlikely]] {
      for (Index i = 0; i < screened_length; i += quad_lanes) read_ahead(in + i);
    }
    if (!screen.template encode<Format>(reinterpret_cast<typename Format::Storage*>(out), in, first)) [[unlikely]] {
      constexpr Spacing exact = cycles ? Spacing::PerElement : Spacing::Uniform;
      encode_affine<Format, exact>(screened_length, out, in, scales + first, zero_points + first, rule,
                                   Traffic::Cached);
    }
    if constexpr (cycles) first = first + screened_length == length ? 0 : first + screened_length;
  }
}

template <class Format>
void encode_affine_cyclic(Index n, std::byte* out, const float* in, const float* scales,
                          const std::int32_t* zero_points, Rounding rule, Traffic traffic) {
  encode_screened<Format, Spacing::Cyclic>(n, out, in, scales, zero_points, rule, traffic);
}
