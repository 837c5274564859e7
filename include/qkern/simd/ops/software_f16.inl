// f16 conversion for targets with no instruction for it. The bytes are those of Codec<DataType::Float16>.
// No step needs an f32 subnormal, so it is exact on Armv7 too.

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  const Quad<I32> halves = load_widened(from);
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 magnitude = halves[k] & splat_bits(f16::sign - 1U);
    const I32 subnormal = as_bits(to_float(magnitude) * splat(0x1p-24f));
    I32 bits = shift_left<f16::dropped_bits>(magnitude) + splat_bits(f16::rebias);
    bits = select(magnitude > splat_bits(f16::mantissa), bits, subnormal);
    bits = select(magnitude == splat_bits(f16::infinity), splat_bits(f32_infinity), bits);
    bits = select(magnitude > splat_bits(f16::infinity), bits | splat_bits(f32_quiet_nan), bits);
    result[k] = as_float(bits | shift_left<16>(halves[k] ^ magnitude));
  }
  return result;
}

QKERN_INLINE void store_f16(std::uint16_t* to, const Quad<F32>& values) {
  Quad<I32> halves;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 bits = as_bits(values[k]);
    const I32 magnitude = bits & splat_bits(~f32_sign);
    // The unit in the last place of 0.5 is 2^-24, so adding it rounds to a whole number of subnormal units.
    const I32 subnormal = as_bits(as_float(magnitude) + splat(0.5f)) - as_bits(splat(0.5f));
    const I32 rebiased = min(magnitude, splat_bits(f16::overflow)) - splat_bits(f16::rebias);
    const I32 odd = shift_right<f16::dropped_bits>(rebiased) & splat(1);
    const I32 normal = shift_right<f16::dropped_bits>(rebiased + splat((1 << (f16::dropped_bits - 1)) - 1) + odd);
    const I32 payload = shift_right<f16::dropped_bits>(magnitude) & splat_bits(f16::mantissa);

    I32 half = select(magnitude < splat_bits(f16::least_normal), subnormal, normal);
    half = select(magnitude > splat_bits(f32_infinity), payload | splat_bits(f16::quiet_nan), half);
    halves[k] = half | shift_right<16>(bits ^ magnitude);  // Sign-extended, to survive a signed narrowing.
  }
  store_saturated(reinterpret_cast<std::int16_t*>(to), halves);
}
