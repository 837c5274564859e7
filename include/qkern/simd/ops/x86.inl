// Ops that SSE2 and AVX2 build in the same way from their own.

inline constexpr bool flushes_subnormals = false;

QKERN_INLINE F32 subtract(F32 a, F32 b) { return a - b; }

/// x86 converts NaN, and whatever is out of range, to INT_MIN. So make NaN zero, and bound the rest.
/// Such values are rare, and one sum of squares finds them in fewer instructions than it takes to mend them.
QKERN_INLINE Quad<F32> convertible(Quad<F32> x) {
  const F32 squares = multiply_add(x[0], x[0], multiply_add(x[1], x[1], multiply_add(x[2], x[2], x[3] * x[3])));
  if (any_not_below(squares, splat(0x1p60f))) [[unlikely]] {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = clamp(zero_if_nan(x[k]), splat(-0x1p30f), splat(0x1p30f));
  }
  return x;
}

QKERN_INLINE I32 round_away(F32 x) { return truncate(nudged_away(x)); }
QKERN_INLINE I32 add_zero_point(I32 steps, I32 zero_point) { return steps + zero_point; }
