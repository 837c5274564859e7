// Byte shuffles that every target builds in the same way from its `zip`.

template <class Vector>
concept SelectsBytes = requires(Vector x) { select_bytes(x, x); };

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

/// `pointer + step`, as one add. Otherwise g++ keeps a table of the step's multiples on the stack.
template <class Byte>
QKERN_INLINE Byte* advanced(Byte* pointer, Index step) {
  pointer += step;
  asm("" : "+r"(pointer));
  return pointer;
}
