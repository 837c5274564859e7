// What every target builds in the same way from its primitives. Its overrides may use these.

QKERN_INLINE I32 splat_bits(std::uint32_t bits) { return splat(static_cast<std::int32_t>(bits)); }
QKERN_INLINE I16 splat_shorts(std::int32_t value) {
  return as<I16>(splat_bits(static_cast<std::uint16_t>(value) * 0x1'0001U));
}
QKERN_INLINE I32 sign_bit(F32 x) { return as_bits(x) & splat_bits(f32_sign); }
QKERN_INLINE I32 magnitude_bits(F32 x) { return as_bits(x) & splat_bits(~f32_sign); }
QKERN_INLINE Mask greater(I32 a, I32 b) { return less(b, a); }

template <class Vector>
QKERN_INLINE Vector clamp(Vector x, Vector lowest, Vector highest) {
  return min(max(x, lowest), highest);
}

/// The lanes of a vector, as an array.
template <class T, class Vector>
QKERN_INLINE auto lanes_of(Vector x) {
  return as<Vectors<T, int{sizeof(Vector) / sizeof(T)}>>(x);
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

QKERN_INLINE Shorts pack_shorts(const Quad<I32>& x) { return {pack_shorts(x[0], x[1]), pack_shorts(x[2], x[3])}; }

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
QKERN_INLINE Vectors<Bytes, Count> transposed(Vectors<Bytes, Count> x) {
  QKERN_UNROLL
  for (Index rows = Rows; rows > 1; rows /= 2) x = shuffle<Size>(x);
  return x;
}

QKERN_INLINE F64 load_doubles(const double* from) {
  F64 x;
  std::memcpy(&x, from, sizeof x);
  return x;
}
QKERN_INLINE void store_doubles(double* to, F64 x) { std::memcpy(to, &x, sizeof x); }

QKERN_INLINE F64 rounded_product(F64 a, F64 b) {
  F64 product = a * b;
  QKERN_HIDE(product);
  return product;
}
