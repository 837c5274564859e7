// The rows of local response normalization.

template <bool Masked>
void sum_squares_row(Index n, float* sums, const Taps& window, bool starts) {
  const Taps taps = window;  // A copy, which the stores cannot alias.
  const F32 zero = splat(0.0f);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> sum = starts ? Quad<F32>{zero, zero, zero, zero} : load_quad(sums + i);
    Quad<I32> coordinate{};
    if constexpr (Masked) coordinate = load_quad(taps.coordinates + i);
    for (const Tap* tap = taps.taps; tap != taps.taps + taps.count; ++tap) {
      Quad<F32> x = load_quad(tap->values + i);
      if (Masked && tap->offset < 0) {
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) x[k] = keep_if_greater(coordinate[k], splat(-1 - tap->offset), x[k]);
      } else if (Masked && tap->offset > 0) {
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) x[k] = keep_if_greater(splat(taps.extent - tap->offset), coordinate[k], x[k]);
      }
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) sum[k] = multiply_add(x[k], x[k], sum[k]);
    }
    store_quad(sums + i, sum);
  }
}

template <class Power>
void response_row(Index n, float* out, const float* in, const float* sums, const Response& response) {
  const Power divide_by_power(response.beta);
  const F32 coefficient = splat(response.coefficient);
  const F32 bias = splat(response.bias);
  for (Index i = 0; i < n; i += lanes) {
    const F32 x = load(in + i);
    const F32 t = multiply_add(load(sums + i), coefficient, bias);
    // Any negative power of infinity is 0, and of NaN is NaN, so the estimate serves for those.
    store(out + i, select(t < splat(infinity), divide_by_power(x, t), x * rsqrt_estimate(t)));
  }
}
