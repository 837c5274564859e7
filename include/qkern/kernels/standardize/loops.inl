QKERN_INLINE F32 standardized(F32 x, F32 mean, F32 stddev) { return divide(subtract(x, mean), stddev); }

template <bool Varying>
void standardize_loop(Index n, float* out, const float* in, const float* means, const float* stddevs) {
  const Parameter<float, Varying> mean(means);
  const Parameter<float, Varying> stddev(stddevs);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> x = load_quad(in + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const F32 y = standardized(x[k], mean[i + k * lanes], stddev[i + k * lanes]);
      const F32 quiet = as_float(as_bits(x[k]) | splat_bits(f32_quiet_nan));
      x[k] = Tag::loses_nan_signs ? select(equal(x[k], x[k]), y, quiet) : y;
    }
    store_quad(out + i, x);
  }
}

QKERN_LAZY void standardize_levels_loop(Index n, float* out, const std::uint8_t* in, const float* means,
                                        const float* stddevs) {
  const F32 mean = splat(*means);
  const F32 stddev = splat(*stddevs);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<I32> levels = load_widened(in + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) store(out + i + k * lanes, standardized(to_float(levels[k]), mean, stddev));
  }
}

QKERN_LAZY LevelMapLoop standardize_levels_loop_of(Tag) { return &standardize_levels_loop<>; }
QKERN_LAZY LoopPair<RealMapLoop> standardize_loops(Tag) { return {&standardize_loop<false>, &standardize_loop<true>}; }
