// The row that stands in for a table of 8-bit codes.

/// The planner bounds the line, so every result converts, and checks all 256 of them, so it may be fused or not.
template <class In, class Out>
void line_row(Index n, std::byte* out, const std::byte* in, Line line) {
  const F32 slope = splat(line.slope);
  const F32 intercept = splat(line.intercept);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<I32> codes = load_widened(reinterpret_cast<const In*>(in) + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) codes[k] = round_even(multiply_add(to_float(codes[k]), slope, intercept));
    store_saturated(reinterpret_cast<Out*>(out) + i, codes);
  }
}
