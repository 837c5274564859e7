// The rows of standardize and layer norm.

template <bool Varying>
void standardize_row(Index n, float* out, const float* in, const float* means, const float* stddevs) {
  const Parameter<float, Varying> mean(means);
  const Parameter<float, Varying> stddev(stddevs);
  for (Index i = 0; i < n; i += lanes) store(out + i, divide(subtract(load(in + i), mean[i]), stddev[i]));
}

QKERN_INLINE double total(const Quad<F32>& x) {
  std::array<float, std::size_t{lanes}> parts;
  store(parts.data(), (x[0] + x[1]) + (x[2] + x[3]));
  QKERN_UNROLL
  for (std::size_t half = parts.size() / 2; half > 0; half /= 2) {
    QKERN_UNROLL
    for (std::size_t k = 0; k < half; ++k) parts[k] += parts[k + half];
  }
  return static_cast<double>(parts[0]);
}

inline Moments moments_row(Index n, const float* in, float pivot) {
  const F32 zero = splat(0.0f);
  Quad<F32> sums{zero, zero, zero, zero};
  Quad<F32> squares = sums;
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const F32 deviation = load(in + i + k * lanes) - splat(pivot);
      sums[k] = sums[k] + deviation;
      squares[k] = multiply_add(deviation, deviation, squares[k]);
    }
  }
  return {total(sums), total(squares)};
}

template <bool Varying>
void normalize_row(Index n, float* out, const float* in, const float* gammas, const float* betas,
                   const Statistics& statistics) {
  const Parameter<float, Varying> gamma(gammas);
  const Parameter<float, Varying> beta(betas);
  const F32 pivot = splat(statistics.pivot);
  const F32 factor = splat(statistics.inverse_stddev);
  const F32 shift = splat(-statistics.mean_from_pivot * statistics.inverse_stddev);
  for (Index i = 0; i < n; i += quad_lanes) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Index at = i + k * lanes;
      store(out + at, multiply_add(multiply_add(load(in + at) - pivot, factor, shift), gamma[at], beta[at]));
    }
  }
}
