// How the loops meet memory.

/// Whether a vector is a cache line. Such loops want other prefetches and other unrolling than narrower ones.
inline constexpr bool moves_whole_lines = sizeof(Bytes) == cache_line;

/// Stores leave in order, so each one that misses L1 holds up the rest. Loops fetch their output this many bytes ahead.
inline constexpr Index write_ahead = 1024;

/// How far `at` lies before the next multiple of a power of two.
QKERN_INLINE Index bytes_to_boundary(const void* at, Index multiple) {
  return static_cast<Index>((0 - reinterpret_cast<std::uintptr_t>(at)) % to_size(multiple));
}

template <Index Count>
QKERN_INLINE void prefetch_lines(const void* from, Index offset) {
  QKERN_UNROLL
  for (Index line = 0; line < Count; line += cache_line) prefetch(from, offset + line);
}

/// Fetches the output ahead of `Count` bytes that are being written at `to`. Stores of whole lines do better without.
template <Index Count>
QKERN_INLINE void prefetch_output(const void* to) {
  if constexpr (!moves_whole_lines) prefetch_lines<Count>(to, write_ahead);
}

/// Fetches a quad's worth of what `at` will reach soon. For whole lines, that is a fixed distance ahead. Narrow loads
/// need more help. Memory serves four streams faster than one, so while they read one window in order, the next is
/// fetched from its quarters in turn.
QKERN_INLINE void read_ahead(const float* at) {
  constexpr std::uintptr_t unit = quad_lanes * sizeof(float);
  if constexpr (moves_whole_lines) return prefetch_lines<Index{unit}>(at, 8192);
  constexpr std::uintptr_t quarter = 16384;
  const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(at) % (4 * quarter);
  const std::uintptr_t offset = 4 * quarter - place + place / unit % 4 * quarter + place / (4 * unit) * unit;
  QKERN_UNROLL
  for (Index line = 0; line < Index{unit}; line += cache_line) prefetch_far(at, static_cast<Index>(offset) + line);
}

/// A loop that reads more whole lines than it writes needs help even from L2.
QKERN_INLINE Quad<F32> read_reals(const float* from, Traffic traffic) {
  if (traffic != Traffic::Cached) [[unlikely]] {
    read_ahead(from);
  } else if constexpr (moves_whole_lines) {
    prefetch_lines<quad_lanes * sizeof(float)>(from, 2048);
  }
  return load_quad(from);
}

/// The traffic that a loop can have with its output: a short or misaligned one would stream only parts of lines.
QKERN_INLINE Traffic for_output(Traffic wanted, const float* out, Index n) {
  return Tag::streams_bypass_cache && n >= 512 && bytes_to_boundary(out, 16) == 0 ? wanted : Traffic::Cached;
}

/// Streams whole segments to a multiple of their size.
QKERN_INLINE void stream_segments(void* to, const void* from, Index bytes) {
  for (Index i = 0; i < bytes; i += segment_bytes)
    stream_segment(static_cast<std::byte*>(to) + i, static_cast<const std::byte*>(from) + i);
}

QKERN_INLINE void write_reals(float* to, const Quad<F32>& x, Traffic traffic) {
  if (traffic == Traffic::Cached) [[likely]] {
    prefetch_output<quad_lanes * sizeof(float)>(to);
    store_quad(to, x);
  } else if (segments == 1 || bytes_to_boundary(to, sizeof(F32)) == 0) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) stream(to + k * lanes, as<Bytes>(x[k]));
  } else {
    const Quad<F32> stored = x;
    stream_segments(to, &stored, sizeof stored);
  }
}
