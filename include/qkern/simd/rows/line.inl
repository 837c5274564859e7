// The rows that look up 8-bit codes in a table, or stand in for one.

inline void lookup_row(Index n, std::byte* out, const std::byte* in, const std::byte* entries) {
  const ByteTable table(entries);
  for (Index i = 0; i < n; i += quad_lanes) table.look_up(out + i, in + i);
}

/// The caller bounds the line, so every result converts, and checks all 256 of them, so it may be fused or not.
QKERN_INLINE Quad<I32> on_line(Quad<I32> codes, const Line& line) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k)
    codes[k] = round_even(multiply_add(to_float(codes[k]), splat(line.slope), splat(line.intercept)));
  return codes;
}

template <class In, class Out>
void line_row(Index n, std::byte* out, const std::byte* in, Line line) {
  for (Index i = 0; i < n; i += quad_lanes) {
    store_saturated(reinterpret_cast<Out*>(out) + i, on_line(load_widened(reinterpret_cast<const In*>(in) + i), line));
  }
}

/// Splitting first would leave the arithmetic idle while memory is read, and memory idle after.
template <class Out, class Channels>
void pixel_lines_row(Index n, const std::byte* pixels, const PlaneLines& lines) {
  const PlaneLines planes = lines;  // A copy, which the stores cannot alias.
  for (Index i = 0; i < n; i = next_start(i, quad_lanes, n)) {
    const auto loaded = load_interleaved(pixels + i * Channels::value, Channels{});
    QKERN_UNROLL
    for (const PlaneLine& plane : planes) {
      store_channel(reinterpret_cast<Out*>(plane.out) + i,
                    on_line(widen_channel(loaded, Channels{}, plane.channel), plane.line));
    }
  }
}

/// Null if the target lacks the ops.
template <class Out, class Three = std::integral_constant<int, 3>, class Four = std::integral_constant<int, 4>>
PixelLinesRow pixel_lines_row_for([[maybe_unused]] Index channels) {
  if constexpr (requires(const std::byte* pixels) { load_interleaved(pixels, Three{}); }) {
    return channels == 3 ? &pixel_lines_row<Out, Three> : &pixel_lines_row<Out, Four>;
  }
  return nullptr;
}
