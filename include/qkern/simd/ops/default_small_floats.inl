// Conversions of the floats of 16 bits or fewer. `code_of` and `magnitude_of` are NarrowFloat's two functions, on
// vectors. They need no f32 subnormal, so they are exact on Armv7 too.

/// For a magnitude below 2^100.
template <class Narrow>
QKERN_INLINE I32 code_of(I32 magnitude) {
  // The shifter is `power * raise`, which is exact. Its last place is the narrow type's at this magnitude, so adding it
  // rounds to a whole number of those, which the sum's low bits then hold. An even number in the shifter's own low
  // bits removes the exponent's bias.
  constexpr std::uint32_t unbias = (0U - (Narrow::least_normal >> Narrow::dropped_bits)) & 0xffff;
  static_assert(unbias % 2 == 0);
  const I32 power = max(magnitude & splat_bits(f32_infinity), splat_bits(Narrow::least_normal));
  const I32 raise = splat_bits((std::uint32_t{127 + Narrow::dropped_bits} << 23) + unbias);
  const I32 sum = as_bits(multiply_add(as_float(power), as_float(raise), as_float(magnitude)));
  return (sum + shift_right<Narrow::dropped_bits>(power)) & splat(0xffff);
}

template <class Narrow>
QKERN_INLINE I32 magnitude_of(I32 code) {
  const I32 subnormal = as_bits(to_float(code) * as_float(splat_bits(Narrow::least_subnormal)));
  const I32 normal = shift_left<Narrow::dropped_bits>(code) + splat_bits(Narrow::rebias);
  return select(greater(code, splat_bits(Narrow::greatest_subnormal_code)), normal, subnormal);
}

/// Undoes `store_top_shorts`, with zeros for the low 16 bits.
QKERN_DEFAULT Quad<I32> load_top_shorts(const std::uint16_t* from, Default...) {
  const Quad<I32> x = load_widened(from);
  return {shift_left<16>(x[0]), shift_left<16>(x[1]), shift_left<16>(x[2]), shift_left<16>(x[3])};
}

// The next two give the bytes of `Codec<DataType::Float16>`.

QKERN_DEFAULT Quad<F32> load_f16(const std::uint16_t* from, Default...) {
  const Quad<I32> shorts = load_widened(from);
  Quad<F32> result;
  for (int k = 0; k < 4; ++k) {
    const I32 magnitude = shorts[k] & splat_bits(f16::sign - 1U);
    I32 bits = magnitude_of<f16::Finite>(magnitude);
    bits = select(equal(magnitude, splat_bits(f16::infinity)), splat_bits(f32_infinity), bits);
    bits = select(greater(magnitude, splat_bits(f16::infinity)), bits | splat_bits(f32_quiet_nan), bits);
    result[k] = as_float(bits | shift_left<16>(shorts[k] ^ magnitude));
  }
  return result;
}

QKERN_DEFAULT void store_f16(std::uint16_t* to, const Quad<F32>& values, Default...) {
  Quad<I32> shorts;
  for (int k = 0; k < 4; ++k) {
    const I32 bits = as_bits(values[k]);
    const I32 magnitude = bits & splat_bits(~f32_sign);
    const I32 payload = shift_right<f16::Finite::dropped_bits>(magnitude) & splat_bits(f16::mantissa);
    I32 half = code_of<f16::Finite>(min(magnitude, splat_bits(f16::Finite::magnitude_of(f16::infinity))));
    half = select(greater(magnitude, splat_bits(f32_infinity)), payload | splat_bits(f16::quiet_nan), half);
    shorts[k] = half | shift_right<16>(bits ^ magnitude);  // Sign-extended, to survive a signed narrowing.
  }
  store_saturated(reinterpret_cast<std::int16_t*>(to), shorts);
}
