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

/// The perfect shuffle, within each 16-byte segment: element i of all `Count` vectors moves to 2i, modulo one less
/// than their number. So log2(r) rounds turn r rows into r columns.
template <Index Size, int Count>
QKERN_INLINE Vectors<Bytes, Count> shuffle(const Vectors<Bytes, Count>& x) {
  Vectors<Bytes, Count> result;
  QKERN_UNROLL
  for (int k = 0; k < Count / 2; ++k) {
    const Vectors<Bytes, 2> pair = zip<Size>(x[k], x[k + Count / 2]);
    result[2 * k] = pair[0];
    result[2 * k + 1] = pair[1];
  }
  return result;
}

/// Reads the vectors as a matrix of `Rows` rows, and transposes it.
template <Index Size, Index Rows, int Count>
QKERN_INLINE Vectors<Bytes, Count> transposed(const Vectors<Bytes, Count>& x) {
  if constexpr (Rows == 1) {
    return x;
  } else {
    return transposed<Size, Rows / 2>(shuffle<Size>(x));
  }
}
