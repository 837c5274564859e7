// The rows of local response normalization.

/// The sums of squares for the four vectors from element `i`.
template <bool Masked>
QKERN_INLINE Quad<F32> window_sums(const Taps& window, Index i) {
  const F32 zero = splat(0.0f);
  Quad<F32> sums =
      window.earlier_sums != nullptr ? load_quad(window.earlier_sums + i) : Quad<F32>{zero, zero, zero, zero};
  Quad<I32> coordinate{};
  if constexpr (Masked) coordinate = load_quad(window.coordinates + i);
  for (const Tap* tap = window.taps; tap != window.taps + window.count; ++tap) {
    Quad<F32> x = load_quad(tap->values + i);
    if (Masked && tap->offset < 0) {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = keep_if_greater(coordinate[k], splat(tap->outside), x[k]);
    } else if (Masked && tap->offset > 0) {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = keep_if_greater(splat(tap->outside), coordinate[k], x[k]);
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) sums[k] = multiply_add(x[k], x[k], sums[k]);
  }
  return sums;
}

template <bool Masked>
void sum_squares_row(Index n, float* sums, const Taps& taps) {
  const Taps window = taps;  // A copy, which the stores cannot alias.
  for (Index i = 0; i < n; i += quad_lanes) store_quad(sums + i, window_sums<Masked>(window, i));
}

template <bool Masked, class Power>
void response_row(Index n, float* out, const float* in, const Taps& taps, const Response& response) {
  const Taps window = taps;
  const Power power(response.beta);
  const F32 coefficient = splat(response.coefficient);
  const F32 bias = splat(response.bias);
  constexpr Index stretch = 4 * block;
  alignas(64) std::array<float, stretch> bases;
  alignas(64) std::array<float, stretch> begun;
  for (Index first = 0; first < n; first += stretch) {
    const Index length = n - first < stretch ? n - first : stretch;
    for (Index i = 0; i < length; i += quad_lanes) {
      const Quad<F32> sums = window_sums<Masked>(window, first + i);
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        const F32 t = multiply_add(sums[k], coefficient, bias);
        store(bases.data() + i + k * lanes, t);
        store(begun.data() + i + k * lanes, power.begin(t));
      }
    }
    for (Index i = 0; i < length; i += lanes) {
      store(out + first + i, power.finish(load(in + first + i), load(bases.data() + i), load(begun.data() + i)));
    }
  }
}
