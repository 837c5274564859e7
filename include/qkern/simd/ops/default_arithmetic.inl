// Default ops on 32-bit lanes.

/// `a - b` by IEEE's rules, even on a target whose operators flush subnormals.
QKERN_DEFAULT F32 subtract(F32 a, F32 b, Default...) { return a - b; }

/// `a * b + c`, which is fused if the target's tag says so.
QKERN_DEFAULT F32 multiply_add(F32 a, F32 b, F32 c, Default...) { return a * b + c; }

/// `1 / sqrt(x)` to at least 11 bits, with 0 for infinity. Only kernels with an error bound may use it.
QKERN_DEFAULT F32 rsqrt_estimate(F32 x, Default...) { return divide(splat(1.0f), square_root(x)); }

/// `x` where the mask is set, and 0 elsewhere.
QKERN_DEFAULT F32 keep_if(Mask mask, F32 x, Default...) { return select(mask, x, splat(0.0f)); }

/// `sum + x` where the mask is set, and `sum` elsewhere. A zero may have either sign.
QKERN_DEFAULT F32 add_if(Mask mask, F32 sum, F32 x, Default...) { return sum + keep_if(mask, x); }

/// 0 where the mask is set, and `x` elsewhere.
QKERN_DEFAULT F32 zero_if(Mask mask, F32 x, Default...) { return select(mask, splat(0.0f), x); }

QKERN_INLINE F32 zero_if_nan(F32 x) { return keep_if(equal(x, x), x); }

QKERN_DEFAULT bool any_nan(const Quad<F32>& x, Default...) {
  return !all(both(both(equal(x[0], x[0]), equal(x[1], x[1])), both(equal(x[2], x[2]), equal(x[3], x[3]))));
}

/// Makes NaN zero, and brings the rest into the range of every conversion.
QKERN_INLINE Quad<F32> bounded(Quad<F32> x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = clamp(zero_if_nan(x[k]), splat(-0x1p30f), splat(0x1p30f));
  return x;
}

/// Prepares any values for `round_even` and `round_away`. The results are then exact up to 2^22, at least that large
/// beyond it, and 0 for NaN. Values that need mending are rare, and one sum of squares finds them.
QKERN_INLINE Quad<F32> convertible(const Quad<F32>& x) {
  if constexpr (!Tag::conversions_saturate) {
    const F32 squares = multiply_add(x[0], x[0], multiply_add(x[1], x[1], multiply_add(x[2], x[2], x[3] * x[3])));
    if (!all(less(squares, splat(0x1p60f)))) [[unlikely]]
      return bounded(x);
  }
  return x;
}

/// The nearest integer, with ties away from zero. A tie's last bit is clear, so setting it moves ties outwards, and
/// moves no other value across one.
QKERN_DEFAULT I32 round_away(F32 x, Default...) { return round_even(as_float(as_bits(x) | splat(1))); }

/// The nearest whole number from `lowest` to `highest`, with ties to even, for `x` within 2^22. The bounds are whole,
/// and `lowest` is negative or -0. A zero may have either sign.
QKERN_DEFAULT F32 round_within(F32 x, F32 lowest, F32 highest, Default...) {
  const F32 shifter = splat(0x1.8p23f);
  return clamp(x + shifter, lowest + shifter, highest + shifter) - shifter;
}

/// Adds a 16-bit value to what `convertible` values were rounded to. It never wraps.
QKERN_DEFAULT I32 add_zero_point(I32 steps, I32 zero_point, Default...) { return steps + zero_point; }

QKERN_DEFAULT I32 max_unsigned(I32 a, I32 b, Default...) {
  const I32 sign = splat_bits(f32_sign);
  return max(a ^ sign, b ^ sign) ^ sign;
}
QKERN_DEFAULT I16 max_unsigned(I16 a, I16 b, Default...) {
  const I16 sign = splat_shorts(-0x8000);
  return max(a ^ sign, b ^ sign) ^ sign;
}

/// Shifts each lane by its own count, from 0 to 31. A right shift keeps the sign.
template <bool Left, class... Default>
QKERN_INLINE I32 shift_each(I32 x, I32 counts, Default...) {
  auto values = lanes_of<std::int32_t>(x);
  const auto bits = lanes_of<std::int32_t>(counts);
  for (int k = 0; k < lanes; ++k) values[k] = Left ? values[k] << bits[k] : values[k] >> bits[k];
  return as<I32>(values);
}

/// `(x * multiplier + (Rounds ? 2^30 : 0)) >> 31`, with a 64-bit product. The multiplier is not negative.
template <bool Rounds, class... Default>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier, Default...) {
  auto values = lanes_of<std::int32_t>(x);
  const auto factors = lanes_of<std::int32_t>(multiplier);
  for (int k = 0; k < lanes; ++k) {
    values[k] = static_cast<std::int32_t>((std::int64_t{values[k]} * factors[k] + (Rounds ? 1 << 30 : 0)) >> 31);
  }
  return as<I32>(values);
}

/// `x * factor`, for `x` from -255 to 255 and a factor within 2^22.
QKERN_DEFAULT I32 multiply_code(I32 x, std::int32_t factor, Default...) { return x * splat(factor); }

/// Takes each lane for two signed 16-bit halves, and adds the product of the low ones to that of the high ones.
QKERN_DEFAULT I32 multiply_pairs(I32 a, I32 b, Default...) {
  const I32 low = shift_right<16>(shift_left<16>(a)) * shift_right<16>(shift_left<16>(b));
  return low + shift_right<16>(a) * shift_right<16>(b);
}

/// `sum + multiply_pairs(a, b)`.
QKERN_DEFAULT I32 add_pair_products(I32 sum, I32 a, I32 b, Default...) { return sum + multiply_pairs(a, b); }

/// It keeps the sign. `Bits` is from 2 to 15.
template <int Bits, class... Default>
QKERN_INLINE I16 shift_shorts_right(I16 x, Default...) {
  return multiply_high(x, splat_shorts(1 << (16 - Bits)));
}

/// Adds to each lane the products of its four unsigned bytes of `a` with its four signed bytes of `b`.
QKERN_DEFAULT I32 add_byte_products(I32 sum, I32 a, I32 b, Default...) {
  const I32 low_bytes = splat(0x00ff'00ff);
  const auto even = as<I32>(shift_shorts_right<8>(as<I16>(as<U16>(b) << 8)));
  const auto odd = as<I32>(shift_shorts_right<8>(as<I16>(b)));
  return add_pair_products(add_pair_products(sum, a & low_bytes, even), shift_right<8>(a) & low_bytes, odd);
}

/// Each lane keeps the low half of `a`, and the high half of `b`.
QKERN_DEFAULT I32 join_halves(I32 a, I32 b, Default...) { return (a & splat(0xffff)) | (b & splat_bits(0xffff'0000)); }

/// Each lane takes the high half of `a` as its low half, and keeps the high half of `b`.
QKERN_DEFAULT I32 zip_high_halves(I32 a, I32 b, Default...) { return join_halves(shift_right<16>(a), b); }

/// 0, 1, 2 and so on.
QKERN_INLINE F32 lane_numbers() {
  static constexpr Vectors<float, 16> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  static_assert(lanes <= 16);
  return load(numbers.items);
}

/// The vector whose lane i is lane `i ^ Distance` of `x`. The distance is a power of two.
template <int Distance, class... Default>
QKERN_INLINE F32 exchanged(F32 x, Default...) {
  const auto values = lanes_of<float>(x);
  auto result = values;
  for (int k = 0; k < lanes; ++k) result[k] = values[k ^ Distance];
  return as<F32>(result);
}

template <int Distance = lanes / 2>
QKERN_INLINE std::int32_t largest_lane(I32 x) {
  if constexpr (Distance == 0) {
    return lanes_of<std::int32_t>(x)[0];
  } else {
    return largest_lane<Distance / 2>(max(x, as_bits(exchanged<Distance>(as_float(x)))));
  }
}

/// Loads 1 to `lanes - 1` floats, and touches nothing beyond them. The other lanes are 0.
QKERN_DEFAULT F32 load_first(const float* from, Index count, Default...) {
  Vectors<float, lanes> values{};
  std::memcpy(values.items, from, to_size(count) * sizeof(float));
  return load(values.items);
}

QKERN_DEFAULT void store_first(float* to, Index count, F32 x, Default...) {
  std::memcpy(to, lanes_of<float>(x).items, to_size(count) * sizeof(float));
}

/// These two store to a multiple of their size, and bypass the cache if the target's tag says so.
QKERN_DEFAULT void stream(void* to, Bytes x, Default...) { store_bytes(to, x); }
QKERN_DEFAULT void stream_segment(void* to, const void* from, Default...) { std::memcpy(to, from, segment_bytes); }

/// Hints that fetch the cache line `offset` bytes on, into L1 or L2. It may lie outside any buffer.
QKERN_DEFAULT void prefetch(const void* /*from*/, Index /*offset*/, Default...) {}
QKERN_DEFAULT void prefetch_far(const void* /*from*/, Index /*offset*/, Default...) {}
