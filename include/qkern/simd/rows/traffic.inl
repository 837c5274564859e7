// How the rows that decode and encode meet memory.

/// Fetches a quad's worth of what `at` will reach soon. Memory serves four streams faster than one, so while one window
/// is read in order, the next is fetched from its four quarters in turn.
QKERN_INLINE void read_ahead(const float* at) {
  constexpr std::uintptr_t quarter = 16384;
  constexpr std::uintptr_t unit = quad_lanes * sizeof(float);
  const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(at) % (4 * quarter);
  const std::uintptr_t offset = 4 * quarter - place + place / unit % 4 * quarter + place / (4 * unit) * unit;
  QKERN_UNROLL
  for (Index line = 0; line < Index{unit}; line += cache_line) prefetch_far(at, static_cast<Index>(offset) + line);
}

QKERN_INLINE Quad<F32> read_reals(const float* from, Traffic traffic) {
  if (traffic == Traffic::Memory) read_ahead(from);
  return load_quad(from);
}

/// The traffic that a row can have with its output: a short or misaligned one would stream only parts of lines.
QKERN_INLINE Traffic for_output(Traffic wanted, const float* out, Index n) {
  return n >= 16 * block && reinterpret_cast<std::uintptr_t>(out) % 16 == 0 ? wanted : Traffic::Cached;
}

QKERN_INLINE void write_reals(float* to, const Quad<F32>& x, Traffic traffic) {
  if (traffic == Traffic::Memory) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) stream(to + k * lanes, x[k]);
    return;
  }
  // Stores leave in order, so each one that misses L1 holds up the rest.
  QKERN_UNROLL
  for (Index line = 0; line < quad_lanes * Index{sizeof(float)}; line += cache_line) prefetch(to, 1024 + line);
  store_quad(to, x);
}
