// The rows that write the results of standardize, the normalizations and softmax.
// A group's constants vary along a row if it runs `Across` groups, and gamma and beta do if `Varying`.

template <bool Varying>
void standardize_row(Index n, float* out, const float* in, const float* means, const float* stddevs) {
  const Parameter<float, Varying> mean(means);
  const Parameter<float, Varying> stddev(stddevs);
  for (Index i = 0; i < n; i += lanes) store(out + i, divide(subtract(load(in + i), mean[i]), stddev[i]));
}

template <bool Across, bool Varying>
void normalize_row(Index n, float* out, const float* in, const float* pivots, const float* factors, const float* shifts,
                   const float* gammas, const float* betas) {
  const Parameter<float, Across> pivot(pivots);
  const Parameter<float, Across> factor(factors);
  const Parameter<float, Across> shift(shifts);
  const Parameter<float, Varying> gamma(gammas);
  const Parameter<float, Varying> beta(betas);
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = i + k * lanes;
      const F32 normalized = multiply_add(load(in + at) - pivot[at], factor[at], shift[at]);
      store(out + at, multiply_add(normalized, gamma[at], beta[at]));
    }
  }
}

template <bool Across, bool Varying>
void scale_row(Index n, float* out, const float* in, const float* factors, const float* gammas) {
  const Parameter<float, Across> factor(factors);
  const Parameter<float, Varying> gamma(gammas);
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = i + k * lanes;
      store(out + at, load(in + at) * factor[at] * gamma[at]);
    }
  }
}

template <bool Across>
double weight_row(Index n, float* out, const float* in, const float* maxima, float rate) {
  const Parameter<float, Across> maximum(maxima);
  F32 sum = splat(0.0f);
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> t = load_quad(in + i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) t[k] = (t[k] - maximum[i + k * lanes]) * splat(rate);
    const Quad<F32> weights = exp2_up_to_zero(t);
    store_quad(out + i, weights);
    if constexpr (!Across) sum = sum + total_by_lane<Reduction::Magnitudes>(weights);
  }
  return total<Reduction::Magnitudes>(sum);
}
