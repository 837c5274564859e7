// The loop that transposes matrices. It knows only the size of an element.

/// A brick takes 16 bytes from each of enough input rows to fill whole output vectors.
template <Index Size>
inline constexpr int brick_out_rows = 16 / Size;
template <Index Size>
inline constexpr Index brick_in_rows = segments * brick_out_rows<Size>;

/// A square is a cache line of each of enough input rows to fill a line of each output row.
template <Index Size>
inline constexpr Index square_rows = cache_line / Size;

/// 16 bytes of each of `Count` rows, and in each further segment those of the next `Count`.
template <int Count>
QKERN_INLINE Vectors<Bytes, Count> load_rows(const std::byte* in, Index stride) {
  Vectors<Bytes, Count> rows;
  QKERN_UNROLL
  for (int k = 0; k < Count; ++k) {
    if (k > 0) in = advanced(in, stride);
    rows[k] = load_segments(in, Count * stride);
  }
  return rows;
}

/// The output vectors of the brick at `in`.
template <Index Size>
QKERN_INLINE Vectors<Bytes, brick_out_rows<Size>> load_brick(const std::byte* in, Index stride) {
  return transposed<Size, brick_out_rows<Size>>(load_rows<brick_out_rows<Size>>(in, stride));
}

/// Whether the registers hold the four bricks that fill a line of each output row.
template <Index Size>
inline constexpr bool has_small_bricks =
    !Tag::is_compact && square_rows<Size> == 4 * brick_in_rows<Size> && brick_out_rows<Size> <= 4;

/// Those four at once, since one is less work than the loop around it.
template <Index Size>
QKERN_INLINE void transpose_small_bricks(std::byte* out, Index out_stride, const std::byte* in, Index in_stride) {
  Quad<Vectors<Bytes, brick_out_rows<Size>>> bricks;
  QKERN_UNROLL
  for (int i = 0; i < 4; ++i) bricks[i] = load_brick<Size>(in + i * brick_in_rows<Size> * in_stride, in_stride);
  QKERN_UNROLL
  for (int k = 0; k < brick_out_rows<Size>; ++k) {
    QKERN_UNROLL
    for (int i = 0; i < 4; ++i) store_bytes(out + k * out_stride + i * cache_line / 4, bricks[i][k]);
  }
}

/// Any square of at least a brick.
template <Index Size>
void transpose_bricks(std::byte* out, Index out_stride, Index out_rows, const std::byte* in, Index in_stride,
                      Index in_rows) {
  constexpr int count = brick_out_rows<Size>;
  for (Index j = 0; j < out_rows; j = next_start(j, count, out_rows)) {
    if constexpr (has_small_bricks<Size>) {
      if (in_rows == square_rows<Size>) {
        transpose_small_bricks<Size>(out + j * out_stride, out_stride, in + j * Size, in_stride);
        continue;
      }
    }
    for (Index i = 0; i < in_rows; i = next_start(i, brick_in_rows<Size>, in_rows)) {
      const Vectors<Bytes, count> brick = load_brick<Size>(in + i * in_stride + j * Size, in_stride);
      std::byte* to = out + j * out_stride + i * Size;
      QKERN_UNROLL
      for (int k = 0; k < count; ++k) {
        if (k > 0) to = advanced(to, out_stride);
        store_bytes(to, brick[k]);
      }
    }
  }
}

/// Whether a square is two bricks tall, each with no more rows than a cache set has ways.
template <Index Size>
inline constexpr bool has_small_squares = square_rows<Size> == 2 * brick_in_rows<Size> && brick_in_rows<Size> <= 8;

/// Holds the upper bricks back, so that each line is read in one go and written in one go.
template <Index Size>
QKERN_INLINE void transpose_small_square(std::byte* out, Index out_stride, const std::byte* in, Index in_stride) {
  constexpr int count = brick_out_rows<Size>;
  Quad<Vectors<Bytes, count>> upper;
  QKERN_UNROLL
  for (int j = 0; j < 4; ++j) upper[j] = load_brick<Size>(in + 16 * j, in_stride);
  in += brick_in_rows<Size> * in_stride;
  QKERN_UNROLL
  for (int j = 0; j < 4; ++j) {
    const Vectors<Bytes, count> lower = load_brick<Size>(in + 16 * j, in_stride);
    QKERN_UNROLL
    for (int k = 0; k < count; ++k) {
      if (j + k > 0) out = advanced(out, out_stride);
      store_bytes(out, upper[j][k]);
      store_bytes(out + cache_line / 2, lower[k]);
    }
  }
}

template <Index Size>
void transpose_small_squares(std::byte* out, Index out_stride, Index /*out_rows*/, const std::byte* in, Index in_stride,
                             Index in_rows) {
  for (; in_rows > 0; in_rows -= square_rows<Size>, out += cache_line, in += square_rows<Size> * in_stride)
    transpose_small_square<Size>(out, out_stride, in, in_stride);
}

/// Copies `Width` to `2 * Width` bytes of each row to its own line of `lines`, or, if the rows are writable, back.
template <Index Width, class Byte>
void copy_lines_by(std::byte* lines, const MatrixRows<Byte>& matrix, Index bytes) {
  const MatrixRows<Byte> rows = matrix;  // A copy, which the stores cannot alias.
  for (Index i = 0; i < rows.count; ++i, lines += cache_line) {
    Byte* row = rows[i];
    prefetch(row, bytes + cache_line - 1);  // The CPU follows few streams by itself.
    if constexpr (std::is_const_v<Byte>) {
      copy_vectors<Width>(lines, row);
      copy_vectors<Width>(lines + bytes - Width, row + bytes - Width);
    } else {
      copy_vectors<Width>(row, lines);
      copy_vectors<Width>(row + bytes - Width, lines + bytes - Width);
    }
  }
}

template <class Byte>
void copy_lines(std::byte* lines, const MatrixRows<Byte>& rows, Index bytes) {
  bytes >= 32 ? copy_lines_by<32>(lines, rows, bytes) : copy_lines_by<16>(lines, rows, bytes);
}

/// Fetches the next line of each row. Rows that share cache sets take turns to go up to four lines ahead instead.
inline void prefetch_rows(const std::byte* first, Index stride, Index count, bool collides) {
  if (collides) {
    for (Index k = 0; k < count; ++k) prefetch_far(first, k * stride + (1 + (k & 3)) * cache_line);
  } else {
    for (Index k = 0; k < count; ++k) prefetch_far(first, k * stride + cache_line);
  }
}

template <Index Size>
void transpose_loop(const Transposition& job) {
  static constexpr SquareLoops loops = [] {
    SquareLoops all{Size,
                    square_rows<Size>,
                    brick_in_rows<Size>,
                    brick_out_rows<Size>,
                    &transpose_bricks<Size>,
                    nullptr,
                    &copy_lines<const std::byte>,
                    &copy_lines<std::byte>,
                    &prefetch_rows};
    if constexpr (has_small_squares<Size>) all.column = &transpose_small_squares<Size>;
    return all;
  }();
  Tile<std::byte, 2 * square_rows<Size> * cache_line> lines;
  transpose_by_squares(loops, job, lines.data());
}
