// f16 conversion for targets with no instruction for it. The bytes are those of Codec<DataType::Float16>.

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  const Quad<I32> halves = load_widened(from);
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 magnitude = halves[k] & splat_bits(f16::sign - 1U);
    I32 bits = magnitude_of<f16::Finite>(magnitude);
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
    const I32 payload = shift_right<f16::Finite::dropped_bits>(magnitude) & splat_bits(f16::mantissa);
    I32 half = min(code_of<f16::Finite>(magnitude), splat_bits(f16::infinity));
    half = select(magnitude > splat_bits(f32_infinity), payload | splat_bits(f16::quiet_nan), half);
    halves[k] = half | shift_right<16>(bits ^ magnitude);  // Sign-extended, to survive a signed narrowing.
  }
  store_saturated(reinterpret_cast<std::int16_t*>(to), halves);
}
