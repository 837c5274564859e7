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

template <class T>
QKERN_INLINE auto load_quad(const T* from) {
  return Quad<decltype(load(from))>{load(from), load(from + lanes), load(from + 2 * lanes), load(from + 3 * lanes)};
}

template <class T, class Vector>
QKERN_INLINE void store_quad(T* to, const Quad<Vector>& x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) store(to + k * lanes, x[k]);
}

/// A quad, saturated to 16 bits. The order is the target's own, which `store_halves` undoes.
using Halves = Vectors<I32, 2>;

QKERN_INLINE Halves packed_halves(const Quad<I32>& x) { return {pack_halves(x[0], x[1]), pack_halves(x[2], x[3])}; }
QKERN_INLINE I32 splat_halves(std::int32_t value) {
  return splat_bits((static_cast<std::uint32_t>(value) & 0xffff) * 0x1'0001);
}

template <class Code>
QKERN_INLINE void store_saturated(Code* to, const Quad<I32>& x) {
  if constexpr (std::is_same_v<Code, std::uint16_t>) {
    store_halves(to, pack_unsigned_halves(x[0], x[1]), pack_unsigned_halves(x[2], x[3]));
  } else {
    store_halves(to, pack_halves(x[0], x[1]), pack_halves(x[2], x[3]));
  }
}

/// Makes NaN zero, and brings the rest into the range of every conversion.
QKERN_INLINE Quad<F32> bounded(Quad<F32> x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = clamp(zero_if_nan(x[k]), splat(-0x1p30f), splat(0x1p30f));
  return x;
}

/// Whether one of the halves may come from a conversion that failed, and so gave INT_MIN.
QKERN_INLINE bool may_be_unconverted(const Halves& x) {
  return !conversions_saturate && any_half_equal(min_halves(x[0], x[1]), splat_halves(-0x8000));
}
