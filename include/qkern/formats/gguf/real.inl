// The arithmetic of the encoders, and what they ask of a run of weights.

/// One f32 for each block. Every operation on it rounds, so that no compiler can fuse two and change a byte.
struct Real {
  F32 value;

  Real() = default;
  QKERN_INLINE Real(float constant) : value(splat(constant)) {}
  QKERN_INLINE static Real of(F32 x) {
    Real real;
    real.value = x;
    return real;
  }
};

QKERN_INLINE Real operator+(Real a, Real b) { return Real::of(a.value + b.value); }
QKERN_INLINE Real operator-(Real a, Real b) { return Real::of(a.value - b.value); }
QKERN_INLINE Real operator*(Real a, Real b) { return Real::of(rounded_product(a.value, b.value)); }
QKERN_INLINE Real operator/(Real a, Real b) { return Real::of(divide(a.value, b.value)); }
QKERN_INLINE Real operator-(Real x) { return Real::of(as_float(as_bits(x.value) ^ splat_bits(f32_sign))); }
QKERN_INLINE Mask operator<(Real a, Real b) { return less(a.value, b.value); }
QKERN_INLINE Mask operator>(Real a, Real b) { return less(b.value, a.value); }
QKERN_INLINE Mask is_zero(Real x) { return equal(x.value, splat(0.0f)); }
QKERN_INLINE Real pick(Mask mask, Real yes, Real no) { return Real::of(select(mask, yes.value, no.value)); }
QKERN_INLINE Real size_of(Real x) { return Real::of(as_float(as_bits(x.value) & splat_bits(~f32_sign))); }
QKERN_INLINE Real root_of(Real x) { return Real::of(square_root(x.value)); }
QKERN_INLINE Real real_of(I32 x) { return Real::of(to_float(x)); }
QKERN_INLINE Real reciprocal_or_zero(Real x) { return pick(is_zero(x), 0.0f, 1.0f / x); }
QKERN_INLINE bool any(Mask mask) { return !all(equal(select(mask, splat(1), splat(0)), splat(0))); }

/// CPUs differ in the sign of a NaN that they compute. This gives x86's.
QKERN_INLINE Real with_one_nan(Real x) {
  return pick(equal(x.value, x.value), x, Real::of(as_float(splat_bits(f32_sign | f32_quiet_nan))));
}

/// Rounds to even. Adding the shifter leaves the integer in the mantissa. Beyond 2^22 the result means nothing, but it
/// is the same on every CPU, and it is ggml's.
QKERN_INLINE I32 nearest(Real x) { return (as_bits((x + 0x1.8p23f).value) & splat(0x7f'ffff)) - splat(0x40'0000); }

QKERN_INLINE I32 nearest_within(Real x, int lowest, int highest) {
  return min(max(nearest(x), splat(lowest)), splat(highest));
}

/// The same as a real number, and faster, for `x` within 2^22. A `lowest` of zero must be -0.
QKERN_INLINE Real nearest_level(Real x, Real lowest, Real highest) {
  return Real::of(round_within(x.value, lowest.value, highest.value));
}

template <int Count = most_sub_size>
using Reals = Vectors<Real, Count>;
template <int Count = most_sub_size>
using Codes = Vectors<I32, Count>;

/// What a level means: `level * step + offset`. Adding -0 changes nothing, not even a zero's sign.
struct Scaling {
  Real step;
  Real offset;

  QKERN_INLINE static Scaling of(Real step) { return {step, -0.0f}; }
};

/// Values to fit, and how much the error of each counts.
struct Sample {
  int n;
  const Real* x;
  const Real* weights;
};

/// Values below this are taken to be all zeros.
inline constexpr float negligible = 1e-15f;

QKERN_INLINE Real larger_in_size(Real first, Real second) {
  return pick(size_of(second) > size_of(first), second, first);
}

/// The first value of the greatest magnitude.
QKERN_INLINE Real signed_peak(int n, const Real* x) {
  Real peak = 0.0f;
  for (int i = 0; i < n; ++i) peak = larger_in_size(peak, x[i]);
  return peak;
}

/// Of a multiple of four finite values. A zero may have either sign.
struct Extremes {
  Real least;
  Real greatest;

  QKERN_INLINE Extremes(int n, const Real* x) {
    Vectors<F32, 4> lows{x[0].value, x[1].value, x[2].value, x[3].value};  // Four, so that their steps overlap.
    Vectors<F32, 4> highs = lows;
    QKERN_UNROLL_BY(most_sub_size)
    for (int i = 4; i < n; ++i) {
      lows[i % 4] = min(lows[i % 4], x[i].value);
      highs[i % 4] = max(highs[i % 4], x[i].value);
    }
    least = Real::of(min(min(lows[0], lows[1]), min(lows[2], lows[3])));
    greatest = Real::of(max(max(highs[0], highs[1]), max(highs[2], highs[3])));
  }
};

/// `signed_peak` for finite values, whose extremes are quicker to find. Only a peak with both signs needs their order.
QKERN_INLINE Real signed_peak_of_finite(int n, const Real* x) {
  const Extremes extremes(n, x);
  const Real balance = extremes.greatest + extremes.least;
  if (!all(size_of(balance) > 0.0f)) [[unlikely]]
    return signed_peak(n, x);
  return pick(balance > 0.0f, extremes.greatest, extremes.least);
}

/// The greatest magnitude of finite values, whose bits order as their magnitudes do.
QKERN_INLINE Real greatest_size(int n, const Real* x) {
  I32 greatest = splat(0);
  QKERN_UNROLL_BY(most_sub_size)
  for (int i = 0; i < n; ++i) greatest = max(greatest, as_bits(size_of(x[i]).value));
  return Real::of(as_float(greatest));
}

/// The first of the greatest values, or `start` if none is greater.
QKERN_INLINE Real greatest_of(int n, const Real* x, Real start) {
  for (int i = 0; i < n; ++i) start = pick(x[i] > start, x[i], start);
  return start;
}

QKERN_INLINE Real least_of(int n, const Real* x, Real start) {
  for (int i = 0; i < n; ++i) start = pick(x[i] < start, x[i], start);
  return start;
}

/// `Extremes` as ggml finds them: of zeros with both signs, it keeps the first. That shows only if the least is a zero.
QKERN_INLINE Extremes first_extremes(int n, const Real* x) {
  Extremes extremes(n, x);
  if (any(is_zero(extremes.least))) [[unlikely]] {
    extremes.least = least_of(n, x, x[0]);
    extremes.greatest = greatest_of(n, x, x[0]);
  }
  return extremes;
}

QKERN_INLINE Real sum_of(int n, const Real* x) {
  Real sum = 0.0f;
  for (int i = 0; i < n; ++i) sum = sum + x[i];
  return sum;
}

QKERN_INLINE Real sum_of_squares(int n, const Real* x, Real sum = 0.0f) {
  for (int i = 0; i < n; ++i) sum = sum + x[i] * x[i];
  return sum;
}

QKERN_INLINE void square_each(int n, const Real* x, Real* squares) {
  for (int i = 0; i < n; ++i) squares[i] = x[i] * x[i];
}
