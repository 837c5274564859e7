// The transpose of a target whose vectors are cache lines. It reads and writes each line in one go, so rows may lie
// anywhere, and may crowd a few cache sets.

/// The rows of one side of a square, wherever it starts.
template <class Byte, Index Count>
class SquareRows {
 public:
  QKERN_INLINE explicit SquareRows(const MatrixRows<Byte>& rows) : rows_(rows) {
    for (int k = 0; rows.offsets == nullptr && k < Count; ++k) even_[k] = k * rows.stride;
  }

  /// Row `first + k` starts at `start(first) + offsets(first)[k]`.
  [[nodiscard]] QKERN_INLINE Byte* start(Index first) const {
    return rows_.start + (is_even() ? first * rows_.stride : 0);
  }
  [[nodiscard]] QKERN_INLINE const Index* offsets(Index first) const {
    return is_even() ? even_.items : rows_.offsets + first;
  }

 private:
  [[nodiscard]] QKERN_INLINE bool is_even() const { return rows_.offsets == nullptr; }

  MatrixRows<Byte> rows_;
  Vectors<Index, int{Count}> even_;
};

/// Transposes each quarter of the rows within its segments, and then the segments.
template <Index Size>
QKERN_INLINE void transpose_whole_square(std::byte* out, const Index* out_offsets, const std::byte* in,
                                         const Index* in_offsets, bool streams) {
  constexpr int count = brick_out_rows<Size>;
  Quad<Vectors<Bytes, count>> quarters;
  QKERN_UNROLL
  for (int q = 0; q < 4; ++q) {
    Vectors<Bytes, count> rows;
    QKERN_UNROLL
    for (int k = 0; k < count; ++k) rows[k] = load_bytes(in + in_offsets[q * count + k]);
    quarters[q] = transposed<Size, count>(rows);
  }
  QKERN_UNROLL
  for (int k = 0; k < count; ++k) {
    const Quad<Bytes> rows = transposed_segments({quarters[0][k], quarters[1][k], quarters[2][k], quarters[3][k]});
    if (Size >= least_streamed_size && streams) [[unlikely]] {
      QKERN_UNROLL
      for (int q = 0; q < 4; ++q) stream(out + out_offsets[q * count + k], rows[q]);
    } else {
      QKERN_UNROLL
      for (int q = 0; q < 4; ++q) store_bytes(out + out_offsets[q * count + k], rows[q]);
    }
  }
}

/// Bricks are as fast where vectors would straddle lines or the input is in memory, and waste less where a side ends in
/// part of a square. But they must copy rows that are unevenly spaced.
template <Index Size>
QKERN_INLINE bool suits_whole_squares(const Transposition& job) {
  constexpr Index side = square_rows<Size>;
  if (job.in.count < side || job.out.count < side) return false;
  if (job.in.offsets != nullptr || job.out.offsets != nullptr) return true;
  const bool reads_well =
      job.streams || (!job.prefetches && (job.in.start_on_lines() || crowds_cache_sets(job.in.stride)));
  return reads_well && job.out.start_on_lines() && job.in.count % side == 0 &&
         (job.out.count % side == 0 || job.out.count >= 4 * side);
}

/// The last squares each way move back. Only a square whose output rows start on lines can bypass the cache.
template <Index Size>
void transpose_whole_squares(const Transposition& job) {
  constexpr Index side = square_rows<Size>;
  const SquareRows<const std::byte, side> in(job.in);
  const SquareRows<std::byte, side> out(job.out);
  // The inner loop follows the rows that crowd the cache, and else those of the output.
  const bool goes_across = crowds_cache_sets(job.in.stride) && !crowds_cache_sets(job.out.stride) && !job.streams;
  const Index inner_count = goes_across ? job.out.count : job.in.count;
  const Index outer_count = goes_across ? job.in.count : job.out.count;
  const bool streams = job.streams;
  for (Index outer = 0; outer < outer_count; outer = next_start(outer, side, outer_count)) {
    for (Index inner = 0; inner < inner_count; inner = next_start(inner, side, inner_count)) {
      const Index i = goes_across ? outer : inner;
      const Index j = goes_across ? inner : outer;
      std::byte* const to = out.start(j) + i * Size;
      transpose_whole_square<Size>(to, out.offsets(j), in.start(i) + j * Size, in.offsets(i),
                                   streams && bytes_to_boundary(to, cache_line) == 0);
    }
  }
}
