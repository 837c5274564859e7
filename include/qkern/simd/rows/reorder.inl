// The rows of permute, pad and select_channels. They know only the size of an element.
// They never work in place, so a last step that would overrun moves back and overlaps the one before.

/// The step after `start`, among steps of `step` that cover `0..n - 1`; `n` or more after the last.
QKERN_INLINE Index next_start(Index start, Index step, Index n) {
  const Index next = start + step;
  return next < n && next + step > n ? n - step : next;
}

template <Index Count>
QKERN_INLINE void copy_vectors(std::byte* to, const std::byte* from) {
  Vectors<Bytes, Count / (16 * segments)> x;
  QKERN_UNROLL
  for (int k = 0; k < Count / (16 * segments); ++k) x[k] = load_vector(from + k * 16 * segments);
  QKERN_UNROLL
  for (int k = 0; k < Count / (16 * segments); ++k) store_bytes(to + k * 16 * segments, x[k]);
}

inline void copy_row(std::byte* to, const std::byte* from, const CopyLoop& loop, Index bytes, bool repeats) {
  constexpr Index half = short_run_bytes;
  const CopyLoop runs = loop;  // A copy, which the stores cannot alias.
  const Index moves = repeats ? 0 : -1;
  const Index prefetched = runs.from_step > 2 * bytes ? bytes : 0;  // The CPU foresees only runs that lie close.
  for (Index i = 0; i < runs.count; ++i) {
    std::byte* out = to + i * runs.to_step;
    const std::byte* in = from + i * runs.from_step;
    for (Index k = 0; k < prefetched; k += cache_line_bytes) prefetch(in, 4 * runs.from_step + k);

    // A store that straddles cache lines costs two, so only the first and the last of a run may.
    std::byte* const last = out + bytes - half;
    const std::byte* const last_in = in + ((bytes - half) & moves);
    copy_vectors<half>(out, in);
    const Index aligned = half - static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) % half);
    out += aligned;
    in += aligned & moves;
    for (; last - out > half; out += 2 * half, in += 2 * half & moves) copy_vectors<2 * half>(out, in);
    if (out < last) copy_vectors<half>(out, in);
    copy_vectors<half>(last, last_in);
  }
}

template <class Order>
void select_row(std::byte* to, const std::byte* from, const CopyLoop& loop, const Order& byte_order) {
  const CopyLoop steps = loop;
  const Order order = byte_order;
  for (Index i = 0; i < steps.count; ++i) select_bytes(to + i * steps.to_step, from + i * steps.from_step, order);
}

/// A tile takes 16 bytes from each of enough input rows to fill whole output vectors.
template <Index Size>
inline constexpr int tile_out_rows = 16 / Size;
template <Index Size>
inline constexpr Index tile_in_rows = segments * tile_out_rows<Size>;

template <Index Size>
QKERN_INLINE void transpose_tile(std::byte* out, const Index* out_offsets, const std::byte* in, Index in_stride) {
  constexpr int count = tile_out_rows<Size>;
  const Index second = (segments - 1) * count * in_stride;
  Vectors<Bytes, count> tile;
  QKERN_UNROLL
  for (int k = 0; k < count; ++k) tile[k] = load_segments(in + k * in_stride, in + k * in_stride + second);
  tile = transposed<Size, count>(tile);
  QKERN_UNROLL
  for (int k = 0; k < count; ++k) store_bytes(out + out_offsets[k], tile[k]);
}

/// Four tiles read each cache line, so each prefetches a quarter of its rows.
template <Index Size>
QKERN_INLINE void prefetch_tile(const Transposition& job, Index i, Index j) {
  constexpr Index quarter = tile_in_rows<Size> / 4;
  Index offset = (i + (j * Size >> 4 & 3) * quarter) * job.next_stride + j * Size;
  for (Index k = 0; k < quarter; ++k, offset += job.next_stride) prefetch_far(job.next, offset);
}

/// Moves `start` on towards `last`. From there it goes back to 0, and returns false.
QKERN_INLINE bool step_on(Index& start, Index step, Index last) {
  const bool goes_on = start != last;
  start = !goes_on ? 0 : start + step < last ? start + step : last;
  return goes_on;
}

template <Index Size>
void transpose_rows(const Transposition& transposition) {
  const Transposition job = transposition;  // A copy, which the stores cannot alias.
  const Index last_i = job.in_rows - tile_in_rows<Size>;
  const Index last_j = job.out_rows - tile_out_rows<Size>;
  for (Index i = 0, j = 0;;) {
    if (job.next != nullptr) prefetch_tile<Size>(job, i, j);
    transpose_tile<Size>(job.out + i * Size, job.out_offsets + j, job.in + i * job.in_stride + j * Size, job.in_stride);
    if (job.follows_input ? !(step_on(j, tile_out_rows<Size>, last_j) || step_on(i, tile_in_rows<Size>, last_i))
                          : !(step_on(i, tile_in_rows<Size>, last_i) || step_on(j, tile_out_rows<Size>, last_j))) {
      return;
    }
  }
}

template <Index Size, int Channels>
void split_row(Index n, std::byte* out, const std::byte* in, Index plane_bytes) {
  for (Index i = 0; i < n * Size; i = next_start(i, plane_step, n * Size)) {
    split_channels<Size, Channels>(out + i, in + i * Channels, plane_bytes);
  }
}

template <Index Size, int Channels>
void merge_row(Index n, std::byte* out, const std::byte* in, Index plane_bytes) {
  for (Index i = 0; i < n * Size; i = next_start(i, plane_step, n * Size)) {
    merge_channels<Size, Channels>(out + i * Channels, in + i, plane_bytes);
  }
}

/// The part of `Rows` that moves elements.
struct MovementRows {
  static constexpr CopyRow copy = &copy_row;

  /// Null if the target lacks the op.
  template <class Order = ByteOrder>
  static constexpr SelectRow select() {
    if constexpr (requires(std::byte* bytes, Order order) { select_bytes(bytes, bytes, order); })
      return &select_row<Order>;
    return nullptr;
  }

  template <Index Size>
  static constexpr ReorderRows reorder = {
      .transpose = &transpose_rows<Size>,
      .least_in_rows = tile_in_rows<Size>,
      .least_out_rows = tile_out_rows<Size>,
      .split = {&split_row<Size, 2>, &split_row<Size, 3>, &split_row<Size, 4>},
      .merge = {&merge_row<Size, 2>, &merge_row<Size, 3>, &merge_row<Size, 4>},
      .least_pixels = plane_step / Size,
  };
};
