// The loop that transposes matrices. It knows only the size of an element.

/// A tile takes 16 bytes from each of enough input rows to fill whole output vectors.
template <Index Size>
inline constexpr int tile_out_rows = 16 / Size;
template <Index Size>
inline constexpr Index tile_in_rows = segments * tile_out_rows<Size>;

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

/// The output vectors of the tile at `in`.
template <Index Size>
QKERN_INLINE Vectors<Bytes, tile_out_rows<Size>> load_tile(const std::byte* in, Index stride) {
  return transposed<Size, tile_out_rows<Size>>(load_rows<tile_out_rows<Size>>(in, stride));
}

/// Whether the registers hold the four tiles that fill a line of each output row.
template <Index Size>
inline constexpr bool has_small_tiles =
    !Tag::is_compact && square_rows<Size> == 4 * tile_in_rows<Size> && tile_out_rows<Size> <= 4;

/// Those four at once, since one is less work than the loop around it.
template <Index Size>
QKERN_INLINE void transpose_small_tiles(std::byte* out, Index out_stride, const std::byte* in, Index in_stride) {
  Quad<Vectors<Bytes, tile_out_rows<Size>>> tiles;
  QKERN_UNROLL
  for (int i = 0; i < 4; ++i) tiles[i] = load_tile<Size>(in + i * tile_in_rows<Size> * in_stride, in_stride);
  QKERN_UNROLL
  for (int k = 0; k < tile_out_rows<Size>; ++k) {
    QKERN_UNROLL
    for (int i = 0; i < 4; ++i) store_bytes(out + k * out_stride + i * cache_line / 4, tiles[i][k]);
  }
}

/// Any square of at least a tile.
template <Index Size>
QKERN_NOINLINE void transpose_tiles(std::byte* out, Index out_stride, Index out_rows, const std::byte* in,
                                    Index in_stride, Index in_rows) {
  constexpr int count = tile_out_rows<Size>;
  for (Index j = 0; j < out_rows; j = next_start(j, count, out_rows)) {
    if constexpr (has_small_tiles<Size>) {
      if (in_rows == square_rows<Size>) {
        transpose_small_tiles<Size>(out + j * out_stride, out_stride, in + j * Size, in_stride);
        continue;
      }
    }
    for (Index i = 0; i < in_rows; i = next_start(i, tile_in_rows<Size>, in_rows)) {
      const Vectors<Bytes, count> tile = load_tile<Size>(in + i * in_stride + j * Size, in_stride);
      std::byte* to = out + j * out_stride + i * Size;
      QKERN_UNROLL
      for (int k = 0; k < count; ++k) {
        if (k > 0) to = advanced(to, out_stride);
        store_bytes(to, tile[k]);
      }
    }
  }
}

/// Whether a square is two tiles tall, each with no more rows than a cache set has ways.
template <Index Size>
inline constexpr bool has_small_squares = square_rows<Size> == 2 * tile_in_rows<Size> && tile_in_rows<Size> <= 8;

/// Holds the upper tiles back, so that each line is read in one go and written in one go.
template <Index Size>
QKERN_INLINE void transpose_small_square(std::byte* out, Index out_stride, const std::byte* in, Index in_stride) {
  constexpr int count = tile_out_rows<Size>;
  Quad<Vectors<Bytes, count>> upper;
  QKERN_UNROLL
  for (int j = 0; j < 4; ++j) upper[j] = load_tile<Size>(in + 16 * j, in_stride);
  in += tile_in_rows<Size> * in_stride;
  QKERN_UNROLL
  for (int j = 0; j < 4; ++j) {
    const Vectors<Bytes, count> lower = load_tile<Size>(in + 16 * j, in_stride);
    QKERN_UNROLL
    for (int k = 0; k < count; ++k) {
      if (j + k > 0) out = advanced(out, out_stride);
      store_bytes(out, upper[j][k]);
      store_bytes(out + cache_line / 2, lower[k]);
    }
  }
}

/// Copies `Width` to `2 * Width` bytes of each row to its own line of `lines`, or, if the rows are writable, back.
template <Index Width, class Byte>
void copy_lines_by(std::byte* lines, const MatrixRows<Byte>& matrix, Index bytes) {
  const MatrixRows<Byte> rows = matrix;  // A copy, which the stores cannot alias.
  for (Index i = 0; i < rows.count; ++i, lines += cache_line) {
    Byte* row = rows[i];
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
QKERN_NOINLINE void copy_lines(std::byte* lines, const MatrixRows<Byte>& rows, Index bytes) {
  bytes >= 32 ? copy_lines_by<32>(lines, rows, bytes) : copy_lines_by<16>(lines, rows, bytes);
}

/// Fetches the next line of each row. Rows that share cache sets take turns to go up to four lines ahead instead.
QKERN_INLINE void prefetch_rows(const std::byte* first, Index stride, Index count, bool collides) {
  if (collides) {
    for (Index k = 0; k < count; ++k) prefetch_far(first, k * stride + (1 + (k & 3)) * cache_line);
  } else {
    for (Index k = 0; k < count; ++k) prefetch_far(first, k * stride + cache_line);
  }
}

template <Index Size>
void transpose_loop(const Transposition& job) {
  constexpr Index side = square_rows<Size>;
  const auto [in, out, prefetches] = job;  // Copies, which the stores cannot alias.
  // Tiles need evenly spaced rows. Rows that crowd a few cache sets would also evict each other before the four tiles
  // that read a line had done so. A copy of the square mends both. From memory, it also pays just under such a stride.
  const bool collides = crowds_cache_sets(in.stride) || (prefetches && crowds_cache_sets(in.stride + 7));
  const bool copies_in = in.offsets != nullptr || collides;
  const bool copies_out = out.offsets != nullptr;
  const bool takes_small_squares = in.offsets == nullptr && !copies_out && (!collides || in.stride % cache_line == 0);
  alignas(64) Vectors<std::byte, int{side * cache_line}> in_lines;
  alignas(64) Vectors<std::byte, int{side * cache_line}> out_lines;
  for (Index column = 0; column < out.count; column += side) {
    const Index j = lesser(column, out.count - tile_out_rows<Size>);
    const Index width = lesser(side, out.count - j);
    for (Index row = 0; row < in.count; row += side) {
      const Index i = lesser(row, in.count - tile_in_rows<Size>);
      const Index height = lesser(side, in.count - i);
      const std::byte* from = in[i] + j * Size;
      std::byte* to = out[j] + i * Size;
      if (prefetches) prefetch_rows(from, in.stride, height, collides);
      if constexpr (has_small_squares<Size>) {
        if (height == side && width == side && takes_small_squares) {
          transpose_small_square<Size>(to, out.stride, from, in.stride);
          continue;
        }
      }
      if (copies_in) copy_lines(in_lines.items, in.part(i, height, j * Size), width * Size);
      transpose_tiles<Size>(copies_out ? out_lines.items : to, copies_out ? cache_line : out.stride, width,
                            copies_in ? in_lines.items : from, copies_in ? cache_line : in.stride, height);
      if (copies_out) copy_lines(out_lines.items, out.part(j, width, i * Size), height * Size);
    }
  }
}
