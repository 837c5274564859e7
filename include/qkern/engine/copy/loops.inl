// The loops that copy, fill and shuffle runs of bytes.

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

/// Whether the sources of some runs lie too far apart for the CPU to take them for one stream.
QKERN_INLINE bool are_scattered(const CopyAxis& runs, Index bytes) { return runs.from_stride > 2 * bytes; }

/// For vectors that are cache lines, and runs of at least a line. Only a run's first and last stores straddle two.
QKERN_INLINE void copy_by_lines(std::byte* out, const std::byte* in, const CopyAxis runs, Index bytes, Index moves) {
  constexpr Index most_fetched = 8 * cache_line;  // The CPU follows a longer run by itself.
  const Index fetched = are_scattered(runs, bytes) ? lesser(bytes, most_fetched) : 0;
  for (Index run = 0; run < runs.count; ++run) {
    std::byte* const to = out + run * runs.to_stride;
    const std::byte* const from = in + run * runs.from_stride;
    for (Index i = 0; i < fetched; i += cache_line) prefetch(from, 8 * runs.from_stride + i);
    copy_vectors<cache_line>(to, from);
    for (Index i = bytes_to_boundary(to + 1, cache_line) + 1; i < bytes - cache_line; i += cache_line)
      copy_vectors<cache_line>(to + i, from + (i & moves));
    copy_vectors<cache_line>(to + bytes - cache_line, from + ((bytes - cache_line) & moves));
  }
}

inline void copy_loop(std::byte* to, const std::byte* from, const CopyAxis& axis, Index bytes, bool repeats) {
  constexpr Index unit = short_run_bytes;
  const CopyAxis runs = axis;            // A copy, which the stores cannot alias.
  const Index moves = repeats ? 0 : -1;  // Masks each move of the source.
  if constexpr (moves_whole_lines) {
    if (bytes >= cache_line) return copy_by_lines(to, from, runs, bytes, moves);
    for (Index i = 0; i < runs.count; ++i) copy_ends<unit>(to + i * runs.to_stride, from + i * runs.from_stride, bytes);
    return;
  }
  const Index ahead = (are_scattered(runs, bytes) ? 4 * runs.from_stride : 1024) & moves;  // What it will reach soon.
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

QKERN_INLINE void take_shuffle_turns(std::byte* to, Index to_step, const std::byte* from, Index from_step,
                                     Bytes order) {
  QKERN_UNROLL
  for (Index i = 0; i < shuffle_turns; i += segments) {
    const Bytes x = select_bytes(load_segments(from + i * from_step, from_step), order);
    QKERN_UNROLL
    for (Index k = 0; k < segments; ++k) store_segment(to + (i + k) * to_step, x, k);
  }
}

inline void shuffle_loop(std::byte* to, const std::byte* from, const CopyAxis& pixels, Index per_turn,
                         const std::byte* byte_order) {
  const Bytes order = load_segments(byte_order, 0);
  const Index from_step = per_turn * pixels.from_stride;
  const Index to_step = per_turn * pixels.to_stride;
  const Index last = pixels.count - shuffle_turns * per_turn;
  const std::byte* const last_from = from + last * pixels.from_stride;
  std::byte* const last_to = to + last * pixels.to_stride;
  for (; to < last_to; to += shuffle_turns * to_step, from += shuffle_turns * from_step)
    take_shuffle_turns(to, to_step, from, from_step, order);
  take_shuffle_turns(last_to, to_step, last_from, from_step, order);  // These turns move back.
}

/// A bit for each byte of `count` runs that lie `step` apart.
QKERN_INLINE std::uint64_t mask_of_runs(Index count, Index step, Index bytes) {
  std::uint64_t mask = (std::uint64_t{1} << bytes) - 1;
  for (Index done = 1; done < count; done *= 2) mask |= mask << lesser(done, count - done) * step;
  return mask;
}

/// For `move_bytes`: where each byte of some runs comes from, if the first run starts `lead` bytes into the source.
QKERN_INLINE Bytes order_of_runs(const CopyAxis& runs, Index lead) {
  const F32 runs_per_byte = splat(1 / static_cast<float>(runs.to_stride));
  const I32 drift = splat(static_cast<std::int32_t>(runs.from_stride - runs.to_stride));
  Quad<I32> sources;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const F32 middle = lane_numbers() + splat(static_cast<float>(k * lanes) + 0.5f);
    sources[k] = truncate(middle) + truncate(middle * runs_per_byte) * drift + splat(static_cast<std::int32_t>(lead));
  }
  Vectors<std::uint8_t, sizeof(Bytes)> order;
  store_saturated(order.items, sources);
  return load_bytes(order.items);
}

/// A `ShortLoop` whose turns each take as many runs as one vector covers on both sides. Masks leave the gaps alone.
QKERN_LAZY void masked_short_loop(std::byte* to, const std::byte* from, CopyAxis inner, CopyAxis outer, Index bytes) {
  const Index widest = larger(absolute(inner.from_stride), inner.to_stride);
  const Index per_turn = inner.to_stride > 0 ? lesser(inner.count, (Index{sizeof(Bytes)} - bytes) / widest + 1) : 0;
  if (per_turn < 4 || inner.count * outer.count < 32)
    return scalar_short_loop_for(bytes)(to, from, inner, outer, bytes);
  const Index lead = larger((1 - per_turn) * inner.from_stride, 0);  // A turn's source starts at its lowest address.
  const Bytes order = order_of_runs(inner, lead);
  const std::uint64_t read = mask_of_runs(per_turn, absolute(inner.from_stride), bytes);
  const std::uint64_t written = mask_of_runs(per_turn, inner.to_stride, bytes);
  const Index last = inner.count - per_turn;  // The last turn moves back.
  for (Index j = 0; j < outer.count; ++j) {
    std::byte* const out = to + j * outer.to_stride;
    const std::byte* const in = from + (j * outer.from_stride - lead);
    for (Index i = 0; i < last; i += per_turn)
      move_bytes(out + i * inner.to_stride, written, in + i * inner.from_stride, read, order);
    move_bytes(out + last * inner.to_stride, written, in + last * inner.from_stride, read, order);
  }
}

inline void stream_loop(std::byte* to, const std::byte* from, Index bytes) {
  if (segments > 1 && bytes_to_boundary(to, sizeof(Bytes)) != 0) return stream_segments(to, from, bytes);
  for (Index i = 0; i < bytes; i += Index{sizeof(Bytes)}) stream(to + i, load_bytes(from + i));
}

inline CopyLoop copy_loop_of(Tag) { return &copy_loop; }
QKERN_LAZY ShortLoop short_loop_of(Tag, [[maybe_unused]] Index bytes) {
  if constexpr (Tag::masks_memory) return &masked_short_loop<Unused...>;
  return scalar_short_loop_for(bytes);
}
inline ShuffleLoop shuffle_loop_of(Tag) { return Tag::selects_bytes_fast ? &shuffle_loop : nullptr; }
inline StreamLoop stream_loop_of(Tag) { return Tag::streams_bypass_cache ? &stream_loop : nullptr; }
