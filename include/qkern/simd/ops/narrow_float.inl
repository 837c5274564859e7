// NarrowFloat's two functions, on vectors. No step needs an f32 subnormal, so they are exact on Armv7 too.

template <class Narrow>
QKERN_INLINE I32 code_of(I32 magnitude) {
  // The shifter's last place is the least subnormal, so adding it rounds to a whole number of those.
  const I32 shifter = splat_bits(Narrow::least_subnormal + (23U << 23));
  const I32 subnormal = as_bits(as_float(magnitude) + as_float(shifter)) - shifter;
  const I32 rebiased = magnitude - splat_bits(Narrow::rebias);
  const I32 odd = shift_right<Narrow::dropped_bits>(rebiased) & splat(1);
  const I32 normal = shift_right<Narrow::dropped_bits>(rebiased + splat((1 << (Narrow::dropped_bits - 1)) - 1) + odd);
  return select(magnitude < splat_bits(Narrow::least_normal), subnormal, normal);
}

template <class Narrow>
QKERN_INLINE I32 magnitude_of(I32 code) {
  const I32 subnormal = as_bits(to_float(code) * as_float(splat_bits(Narrow::least_subnormal)));
  const I32 normal = shift_left<Narrow::dropped_bits>(code) + splat_bits(Narrow::rebias);
  return select(code > splat_bits(Narrow::greatest_subnormal_code), normal, subnormal);
}
