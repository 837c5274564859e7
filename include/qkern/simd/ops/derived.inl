// Ops that every target builds in the same way from its own.

QKERN_INLINE I32 splat_bits(std::uint32_t bits) { return splat(static_cast<std::int32_t>(bits)); }

#include <qkern/simd/ops/narrow_float.inl>

QKERN_INLINE I32 sign_bit(F32 x) { return as_bits(x) & splat_bits(f32_sign); }

template <class Vector>
QKERN_INLINE Vector clamp(Vector x, Vector lowest, Vector highest) {
  return min(max(x, lowest), highest);
}

QKERN_INLINE std::int32_t largest_lane(I32 x) {
  Vectors<std::int32_t, int{lanes}> values;
  store(values.items, x);
  std::int32_t largest = values[0];
  QKERN_UNROLL
  for (int k = 1; k < lanes; ++k) largest = values[k] > largest ? values[k] : largest;
  return largest;
}

/// Moves `x` away from zero by just under a half, so that truncating it rounds ties away.
/// A whole half would also carry 0.49999997 up to 1, whereas a tie still gets there when the sum is rounded.
QKERN_INLINE F32 nudged_away(F32 x) { return x + as_float(sign_bit(x) | as_bits(splat(0x1.fffffep-2f))); }

template <class T>
QKERN_INLINE auto load_quad(const T* from) {
  return Quad<decltype(load(from))>{load(from), load(from + lanes), load(from + 2 * lanes), load(from + 3 * lanes)};
}

template <class T, class Vector>
QKERN_INLINE void store_quad(T* to, const Quad<Vector>& x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) store(to + k * lanes, x[k]);
}
