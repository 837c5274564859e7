template <bool Varying>
void leaky_relu_loop(Index n, float* out, const float* in, const float* slopes, const float* /*unused*/) {
  const Parameter<float, Varying> slope(slopes);
  for (Index i = 0; i < n; i += lanes) {
    const F32 x = load(in + i);
    store(out + i, select(less(x, splat(0.0f)), rounded_product(x, slope[i]), x));
  }
}

inline LoopPair<RealMapLoop> leaky_relu_loops(Tag) { return {&leaky_relu_loop<false>, &leaky_relu_loop<true>}; }
