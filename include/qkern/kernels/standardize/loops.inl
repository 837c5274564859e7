template <bool Varying>
void standardize_loop(Index n, float* out, const float* in, const float* means, const float* stddevs) {
  const Parameter<float, Varying> mean(means);
  const Parameter<float, Varying> stddev(stddevs);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> x = load_quad(in + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const F32 y = divide(subtract(x[k], mean[i + k * lanes]), stddev[i + k * lanes]);
      const F32 quiet = as_float(as_bits(x[k]) | splat_bits(f32_quiet_nan));
      x[k] = Tag::loses_nan_signs ? select(equal(x[k], x[k]), y, quiet) : y;
    }
    store_quad(out + i, x);
  }
}

QKERN_LAZY LoopPair<RealMapLoop> standardize_loops(Tag) { return {&standardize_loop<false>, &standardize_loop<true>}; }
