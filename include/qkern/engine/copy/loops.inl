// The loops that copy and fill runs of bytes.

template <Index Count>
QKERN_INLINE void copy_vectors(std::byte* to, const std::byte* from) {
  if constexpr (Count < 16 * segments) {
    std::memcpy(to, from, Count);
  } else {
    Vectors<Bytes, Count / (16 * segments)> x;
    QKERN_UNROLL
    for (int k = 0; k < Count / (16 * segments); ++k) x[k] = load_bytes(from + k * 16 * segments);
    QKERN_UNROLL
    for (int k = 0; k < Count / (16 * segments); ++k) store_bytes(to + k * 16 * segments, x[k]);
  }
}

inline void copy_loop(std::byte* to, const std::byte* from, const CopyAxis& axis, Index bytes, bool repeats) {
  constexpr Index unit = short_run_bytes;
  const CopyAxis runs = axis;            // A copy, which the stores cannot alias.
  const Index moves = repeats ? 0 : -1;  // Masks each move of the source.
  const bool is_scattered = runs.from_stride > 2 * bytes;
  const Index ahead = (is_scattered ? 4 * runs.from_stride : 1024) & moves;  // What the source will reach soon.
  for (Index i = 0; i < runs.count; ++i) {
    std::byte* out = to + i * runs.to_stride;
    const std::byte* in = from + i * runs.from_stride;
    std::byte* const last = out + bytes - unit;
    const std::byte* const last_in = in + ((bytes - unit) & moves);

    // A store that straddles cache lines costs two, so only the first and the last of a run may.
    const Index head = bytes_to_boundary(out, unit);
    if (head > 0) copy_vectors<unit>(out, in);
    out += head;
    in += head & moves;
    if (sizeof(Bytes) > unit && out < last && bytes_to_boundary(out, sizeof(Bytes)) > 0) {
      copy_vectors<unit>(out, in);
      out += unit;
      in += unit & moves;
    }
    for (; last - out >= 3 * unit; out += 4 * unit, in += 4 * unit & moves) {
      prefetch_lines<4 * unit>(in, ahead);
      prefetch_output<4 * unit>(out);
      copy_vectors<4 * unit>(out, in);
    }
    if (out == last + unit) continue;
    prefetch(in, ahead);
    for (; out < last; out += unit, in += unit) copy_vectors<unit>(out, in);
    copy_vectors<unit>(last, last_in);
  }
}

inline CopyLoop copy_loop_of(Tag) { return &copy_loop; }
