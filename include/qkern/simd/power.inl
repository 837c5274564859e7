// Powers, to a few units in the last place.
//
// Each has two parts, `begin` and `finish`, and a loop begins later vectors while it finishes these.
// Undivided, the chain of dependent operations is too long for a CPU to overlap with the next.

/// c0 + x * (c1 + x * (...)). The last coefficient may be a vector.
QKERN_INLINE F32 polynomial(F32 /*x*/, F32 last) { return last; }
template <class... Rest>
QKERN_INLINE F32 polynomial(F32 x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(static_cast<float>(first));
  } else {
    return multiply_add(polynomial(x, rest...), x, splat(static_cast<float>(first)));
  }
}

/// `Scale * 2^f` for f from -1/2 to 1/2: the quintic with the least relative error, 1.1e-07, of those exact at 0.
/// A scale of 754 makes its leading coefficient 1, which saves a multiply.
template <int Scale>
QKERN_INLINE F32 exp2_fraction(F32 f) {
  constexpr double s = Scale;
  constexpr double quartic = s * 0.00967151299;
  const F32 top = Scale == 754 ? f + polynomial(f, quartic) : polynomial(f, quartic, s * 0.00132647273);
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit moves that term away from ln 2.
  return polynomial(f, s, s * 0.693147004, s * 0.240222424, s * 0.0555073358, top);
}

/// A constant times 2^(x * rate), for x up to 0 and a positive rate. Below 2^-126.5 it gives 0, and NaN stays.
class Decay {
 public:
  struct Begun {
    F32 fraction;
    F32 shifted;  // Its low bits are the exponent field of 2^(the whole part).
  };

  QKERN_INLINE explicit Decay(float rate) : rate_(splat(rate)), lowest_(splat(-127 / rate)) {}

  [[nodiscard]] QKERN_INLINE Begun begin(F32 x) const {
    const F32 shifter = splat(0x1.8p23f + 127);  // A sum this large has no fraction bits, so the add rounds.
    x = max(lowest_, x);
    const F32 shifted = multiply_add(x, rate_, shifter);
    return {multiply_add(x, rate_, shifter - shifted), shifted};
  }

  QKERN_INLINE static F32 finish(const Begun& begun) {
    return exp2_fraction<754>(begun.fraction) * as_float(shift_left<23>(as_bits(begun.shifted)));
  }

 private:
  F32 rate_;
  F32 lowest_;
};

// The rest is x * t^-beta, for a t that is normal and positive, or infinite, or NaN. If a power has a
// `base_scale`, `begin` takes t times that.

struct PowerOfOne {
  QKERN_INLINE explicit PowerOfOne(float /*beta*/) {}
  QKERN_INLINE static F32 begin(F32 t) { return t; }
  QKERN_INLINE static F32 finish(F32 x, F32 t) { return divide(x, t); }
};

struct PowerOfHalf {
  QKERN_INLINE explicit PowerOfHalf(float /*beta*/) {}
  QKERN_INLINE static F32 begin(F32 t) { return square_root(t); }
  QKERN_INLINE static F32 finish(F32 x, F32 root) { return divide(x, root); }
};

/// For beta = 3/4, which nearly every model uses. The divider takes one square root, and the multipliers the other.
///
/// With s = sqrt(t), an estimate u of s^(-1/2), and m = s * u^2, t^(-3/4) = u^3 * m^(-3/2). Three terms of the series
/// about m = 1 suffice, and they make 15/8 * ((m - 7/5)^2 + 28/75). Scaling t provides the 15/8 at no cost.
struct PowerOfThreeQuarters {
  static constexpr double base_scale = 0.4325121419074418;  // (15/8)^(-4/3)

  QKERN_INLINE explicit PowerOfThreeQuarters(float /*beta*/) {}
  QKERN_INLINE static F32 begin(F32 t) { return square_root(t); }

  QKERN_INLINE static F32 finish(F32 x, F32 s) {
    constexpr float vertex = 7.0f / 5;
    constexpr auto miss = static_cast<double>(vertex) - 1;  // As rounded, so that the series is exact at m = 1.
    constexpr auto height = static_cast<float>(8.0 / 15 - miss * miss);
    const F32 u = rsqrt_estimate(s);
    const F32 square = u * u;
    // For an infinite s, u is 0, and the bound keeps NaN out of the product. x86 has more units for an integer minimum.
    const F32 bounded = as_float(min(as_bits(s), splat_bits(f32_infinity - 1)));
    const F32 distance = multiply_add(bounded, square, splat(-vertex));
    return x * (square * u * multiply_add(distance, distance, splat(height)));
  }
};

/// For any beta up to 8: 2^(-beta * log2(t)).
class AnyPower {
 public:
  /// t = 2^exponent * m, where m is between sqrt(1/2) and sqrt(2).
  struct Begun {
    F32 t;
    F32 log_m;
  };

  // An exponent has 8 bits, so its product with 12 bits of beta is exact, and a large t loses no precision.
  QKERN_INLINE explicit AnyPower(float beta)
      : power_(splat(-beta)), high_(as_float(as_bits(power_) & splat(-0x1000))), low_(power_ - high_) {}

  QKERN_INLINE static Begun begin(F32 t) {
    const F32 m = as_float(as_bits(t) - shift_left<23>(exponent_of(t)));
    const F32 s = divide(m - splat(1.0f), m + splat(1.0f));
    constexpr double c = 2 * std::numbers::log2e;  // log2(m) = c * atanh(s)
    return {t, s * polynomial(s * s, c, c / 3, c / 5, c / 7, c / 9)};
  }

  [[nodiscard]] QKERN_INLINE F32 finish(F32 x, const Begun& begun) const {
    const F32 t = begun.t;
    const I32 exponent = exponent_of(t);
    const F32 large = high_ * to_float(exponent);
    const F32 slight = multiply_add(low_, to_float(exponent), power_ * begun.log_m);
    const I32 whole = round_even(large + slight);
    const F32 exp_f = exp2_fraction<1>((large - to_float(whole)) + slight);

    // 2^whole goes on in two parts, since it may be beyond f32 when the result is not.
    const I32 bounded = clamp(whole, splat(-252), splat(252));
    const I32 half = shift_right<1>(bounded);
    const F32 result = x * power_of_two(half) * exp_f * power_of_two(bounded - half);
    // Any negative power of infinity is 0, and of NaN is NaN, so the estimate serves for those.
    return select(less(t, splat(infinity)), result, x * rsqrt_estimate(t));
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
