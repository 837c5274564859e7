// The row that stands in for a table of 8-bit codes.

/// The planner bounds the line, so every result converts, and checks all 256 of them, so it may be fused or not.
template <class In, class Out, int Channels = 1>
void line_row(Index n, std::byte* out, const std::byte* in, Line line, [[maybe_unused]] int channel) {
  const F32 slope = splat(line.slope);
  const F32 intercept = splat(line.intercept);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<I32> codes;
    if constexpr (Channels == 1) {
      codes = load_widened(reinterpret_cast<const In*>(in) + i);
    } else {
      codes = load_channel(in + i * Channels, std::integral_constant<int, Channels>{}, channel);
      // Only the first channel's call would wait for memory, so each call fetches its share of the pixels that follow.
      prefetch(in, (Channels + channel) * n + i);
      prefetch(out, n + i);
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) codes[k] = round_even(multiply_add(to_float(codes[k]), slope, intercept));
    if constexpr (Channels == 1) {
      store_saturated(reinterpret_cast<Out*>(out) + i, codes);
    } else {
      store_channel(reinterpret_cast<Out*>(out) + i, codes);
    }
  }
}

/// Null if the target cannot read these codes from pixels of this many channels.
template <class In, class Out, class Three = std::integral_constant<int, 3>>
LineRow line_row_for(Index channels) {
  if constexpr (std::is_unsigned_v<In> && requires(const std::byte* in) { load_channel(in, Three{}, 0); }) {
    if (channels == 3) return &line_row<In, Out, 3>;
    if (channels == 4) return &line_row<In, Out, 4>;
  }
  return channels == 1 ? &line_row<In, Out> : nullptr;
}
