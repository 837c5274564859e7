// Quantizes 16-bit floats to 8-bit codes in one loop, with no f32 stored on the way.

/// A `DirectLoop`. It tests for failed conversions only at its end, since a test of each quad costs a fifth more.
template <class Float, class Format>
bool quantize_directly(Index n, std::byte* out, const std::byte* in, const SplitReciprocal& split,
                       std::int32_t zero_point) {
  auto* codes = reinterpret_cast<typename Format::Storage*>(out);
  const auto* stored = reinterpret_cast<const typename Float::Storage*>(in);
  const Quad<I32> zero_points = QuadParameter<std::int32_t, Spacing::Uniform>(&zero_point)[0];
  const SplitScaler to_steps{split};
  Shorts least{splat_shorts(0), splat_shorts(0)};
  // Each turn scales the next quad, so that fewer instructions wait for their operands.
  Quad<F32> next = to_steps(load_reals(Float{}, stored), 0);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> scaled = next;
    next = to_steps(load_reals(Float{}, stored + lesser(i + quad_lanes, n - quad_lanes)), i);
    const Shorts steps = pack_shorts(rounded(scaled, Ties::ToEven));
    least = {min(least[0], steps[0]), min(least[1], steps[1])};
    store_short_codes<Format>(codes + i, steps, zero_points);
  }
  return !may_have_failed(least);
}
