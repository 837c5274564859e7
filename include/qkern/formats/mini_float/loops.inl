// The loops of the floats of 8 bits or fewer. They give the bytes of codec.hpp.

template <class Format>
QKERN_INLINE F32 mini_float_value(I32 stored) {
  using detail_formats::Specials;
  const I32 code = stored & splat_bits(Format::sign - 1);
  I32 magnitude = magnitude_of<NarrowFloat<Format::mantissa_bits, Format::bias>>(code);
  const I32 nan = splat_bits(f32_quiet_nan);
  if constexpr (Format::nan_has_sign) magnitude = select(greater(code, splat_bits(Format::highest)), nan, magnitude);
  if constexpr (Format::specials == Specials::Ieee) {
    magnitude = select(equal(code, splat_bits(Format::highest + 1U)), splat_bits(f32_infinity), magnitude);
  } else if constexpr (Format::specials == Specials::UnsignedZero) {
    magnitude = select(equal(stored, splat_bits(Format::nan)), nan, magnitude);
  }
  return as_float(magnitude | shift_left<32 - Format::bits>(stored ^ code));
}

template <class Format>
void decode_mini_float(Index n, float* out, const std::byte* in, const float* scales,
                       const std::int32_t* /*zero_points*/, Traffic traffic, Spacing spacing) {
  const QuadParameter<float, Spacing::Any> scale_at(scales, spacing);
  traffic = for_output(traffic, out, n);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<I32> stored = load_widened(reinterpret_cast<const std::uint8_t*>(in) + i);
    Quad<F32> y = scale_at[i];
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const F32 value = mini_float_value<Format>(stored[k]);
      const F32 scaled = value * y[k];
      // A NaN has the code's sign. CPUs differ on that of infinity times 0, and some drop any.
      const bool may_lose_sign = Tag::loses_nan_signs || Format::specials == detail_formats::Specials::Ieee;
      y[k] = may_lose_sign ? select(equal(scaled, scaled), scaled, as_float(as_bits(value) | splat_bits(f32_quiet_nan)))
                           : scaled;
    }
    write_reals(out + i, y, traffic);
  }
}

/// Gives each code the sign of its short in `signs`. Narrowing first halves the work, and saturation keeps a sign.
template <class Format>
QKERN_INLINE I16 with_signs(I16 codes, I16 signs) {
  const I32 moved = shift_right<16 - Format::bits>(as<I32>(signs)) & as<I32>(splat_shorts(Format::sign));
  return as<I16>(as<I32>(codes) | moved);
}

template <class Format, bool AddsZero, class Scaler>
QKERN_INLINE void encode_mini_floats(Index n, std::byte* out, const float* in, Overflow overflow,
                                     const Scaler& to_steps, Traffic traffic) {
  using Narrow = NarrowFloat<Format::mantissa_bits, Format::bias>;
  const I32 ceiling = magnitude_of<Narrow>(splat_bits(Format::overflow_code(overflow)));
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> x = read_reals(in + i, traffic);
    const Quad<F32> steps = to_steps(x, i);
    Quad<I32> codes;
    Quad<I32> signs;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const I32 magnitude = magnitude_bits(steps[k]);
      codes[k] = code_of<Narrow>(min(magnitude, ceiling));
      signs[k] = as_bits(steps[k]);
      if constexpr (Format::specials == detail_formats::Specials::UnsignedZero) {
        signs[k] = select(equal(codes[k], splat(0)), codes[k], signs[k]);
      } else if constexpr (AddsZero) {
        signs[k] = select(equal(magnitude, splat(0)), magnitude, signs[k]);
      }
    }
    if (any_nan(steps)) [[unlikely]] {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        const Mask is_nan = greater(magnitude_bits(steps[k]), splat_bits(f32_infinity));
        codes[k] = select(is_nan, splat_bits(Format::nan), codes[k]);
        signs[k] = select(is_nan, as_bits(x[k]), signs[k]);
      }
    }
    store_shorts(reinterpret_cast<std::uint8_t*>(out) + i,
                 with_signs<Format>(pack_shorts(codes[0], codes[1]), pack_shorts(signs[0], signs[1])),
                 with_signs<Format>(pack_shorts(codes[2], codes[3]), pack_shorts(signs[2], signs[3])));
  }
}

struct NoScaler {
  QKERN_INLINE Quad<F32> operator()(const Quad<F32>& x, Index /*i*/) const { return x; }
};

template <class Format>
void encode_mini_float(Index n, std::byte* out, const float* in, const float* /*scales*/,
                       const std::int32_t* /*zero_points*/, Rounding rule, Traffic traffic) {
  encode_mini_floats<Format, false>(n, out, in, rule.overflow, NoScaler{}, traffic);
}

template <class Format, Spacing Each>
void encode_scaled_mini_float(Index n, std::byte* out, const float* in, const float* scales,
                              const std::int32_t* /*zero_points*/, Rounding rule, Traffic traffic) {
  const AnyScaler<Each> to_steps{QuadParameter<float, Each>(scales), rule.scaling};
  encode_mini_floats<Format, Format::adds_zero>(n, out, in, rule.overflow, to_steps, traffic);
}

template <class Format>
void encode_exponent(Index n, std::byte* out, const float* in, const float* /*scales*/,
                     const std::int32_t* /*zero_points*/, Rounding rule, Traffic /*traffic*/) {
  const I32 carry = splat_bits(Format::carry(rule.exponent));
  const I32 last_of_zero = splat_bits(Format::last_of_zero(rule.exponent));
  const I32 overflow_code = splat_bits(rule.overflow == Overflow::Saturate ? Format::highest : Format::nan);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<I32> codes;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const I32 magnitude = as_bits(load(in + i + k * lanes)) & splat_bits(~f32_sign);
      const I32 rounded = min(shift_right<23>(min(magnitude, splat_bits(f32_infinity)) + carry), overflow_code);
      codes[k] = select(greater(magnitude, splat_bits(f32_infinity)), splat_bits(Format::nan),
                        select(greater(magnitude, last_of_zero), rounded, splat(0)));
    }
    store_saturated(reinterpret_cast<std::uint8_t*>(out) + i, codes);
  }
}
