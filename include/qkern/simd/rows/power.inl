// Powers, to a few units in the last place.

/// c0 + x * (c1 + x * (...))
template <class... Rest>
QKERN_INLINE F32 polynomial(F32 x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(static_cast<float>(first));
  } else {
    return multiply_add(polynomial(x, rest...), x, splat(static_cast<float>(first)));
  }
}

/// 2^f for f from -1/2 to 1/2: the quintic with the least relative error, 1.1e-07, of those that give 1 for 0.
QKERN_INLINE F32 exp2_fraction(F32 f) {
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit moves that term away from ln 2.
  return polynomial(f, 1, 0.693147004, 0.240222424, 0.0555073358, 0.00967151299, 0.00132647273);
}

/// 2^t for t up to 0. Below -126.5 it gives 0, and NaN stays. The four go in step, for the CPU to overlap them.
QKERN_INLINE Quad<F32> exp2_up_to_zero(Quad<F32> t) {
  const F32 lowest = splat(-127.0f);
  // A sum this large has no fraction bits, so the add rounds t, and its low bits are the exponent field of 2^that.
  const F32 shifter = splat(0x1.8p23f + 127);
  Quad<F32> shifted;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    t[k] = select(t[k] < lowest, lowest, t[k]);
    shifted[k] = t[k] + shifter;
    t[k] = t[k] - (shifted[k] - shifter);
  }
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) t[k] = exp2_fraction(t[k]) * as_float(shift_left<23>(as_bits(shifted[k])));
  return t;
}

// The rest is x * t^-beta, for a t that is normal and positive, or infinite, or NaN.
// Each method has two halves, for two loops: as one, its chain of dependent steps is too long for a CPU to overlap.

/// For beta = 3/4, which nearly every model uses.
struct ThreeQuarters {
  QKERN_INLINE explicit ThreeQuarters(float /*beta*/) {}

  /// Estimates t^(-1/4).
  QKERN_INLINE static F32 begin(F32 t) {
    const F32 root = rsqrt_estimate(t);
    return root * rsqrt_estimate(root);
  }

  /// With e = 1 - t * q^4, t^(-3/4) = q^3 * (1 - e)^(-3/4), and three terms of that series suffice.
  QKERN_INLINE static F32 finish(F32 x, F32 t, F32 q) {
    const F32 square = q * q;
    const F32 minus_e = multiply_add(t * square, square, splat(-1.0f));
    const I32 power = as_bits(square * q * polynomial(minus_e, 1, -3.0 / 4, 21.0 / 32));
    // As integers, since x86 has more units for those.
    return x * as_float(select(as_bits(t) == splat_bits(f32_infinity), splat(0), power));
  }
};

/// For any beta up to 8: 2^(-beta * log2(t)).
class AnyPower {
 public:
  // An exponent has 8 bits, so its product with 12 bits of beta is exact, and a large t loses no precision.
  QKERN_INLINE explicit AnyPower(float beta)
      : power_(splat(-beta)), high_(as_float(as_bits(power_) & splat(-0x1000))), low_(power_ - high_) {}

  /// log2(m), where t = 2^exponent * m, and m is between sqrt(1/2) and sqrt(2).
  QKERN_INLINE static F32 begin(F32 t) {
    const F32 m = as_float(as_bits(t) - shift_left<23>(exponent_of(t)));
    const F32 s = divide(m - splat(1.0f), m + splat(1.0f));
    constexpr double c = 2 * std::numbers::log2e;  // log2(m) = c * atanh(s)
    return s * polynomial(s * s, c, c / 3, c / 5, c / 7, c / 9);
  }

  [[nodiscard]] QKERN_INLINE F32 finish(F32 x, F32 t, F32 log_m) const {
    const I32 exponent = exponent_of(t);
    const F32 large = high_ * to_float(exponent);
    const F32 small = multiply_add(low_, to_float(exponent), power_ * log_m);
    const I32 whole = round_even(large + small);
    const F32 exp_f = exp2_fraction((large - to_float(whole)) + small);

    // 2^whole goes on in two halves, since it may be beyond f32 when the result is not.
    const I32 bounded = clamp(whole, splat(-252), splat(252));
    const I32 half = shift_right<1>(bounded);
    const F32 result = x * power_of_two(half) * exp_f * power_of_two(bounded - half);
    // Any negative power of infinity is 0, and of NaN is NaN, so the estimate serves for those.
    return select(t < splat(infinity), result, x * rsqrt_estimate(t));
  }

 private:
  QKERN_INLINE static I32 exponent_of(F32 t) {
    return shift_right<23>(as_bits(t) - as_bits(splat(std::numbers::sqrt2_v<float> / 2)));
  }
  QKERN_INLINE static F32 power_of_two(I32 exponent) { return as_float(shift_left<23>(exponent + splat(127))); }

  F32 power_;
  F32 high_;
  F32 low_;
};
