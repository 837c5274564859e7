// The loop that measures values in steps of f16 or bf16 scales.

/// `rounded_to`, for four vectors.
template <class Half>
QKERN_INLINE Quad<F32> rounded_to(const Quad<F32>& x) {
  Vectors<std::uint16_t, int{quad_lanes}> stored;
  store_reals(Half{}, stored.items, x);
  return load_reals(Half{}, stored.items);
}

/// `to_steps`, except that a NaN keeps the input's sign.
template <class Half>
void half_steps_loop(Index n, float* out, const float* in, const float* scales, Spacing spacing, bool multiplies,
                     bool rounds_product) {
  const I32 infinite = splat_bits(f32_infinity);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> x = load_quad(in + i);
    const Quad<F32> scale = spacing == Spacing::PerElement ? QuadParameter<float, Spacing::PerElement>(scales)[i]
                            : spacing == Spacing::PerGroup ? QuadParameter<float, Spacing::PerGroup>(scales)[i]
                                                           : QuadParameter<float, Spacing::Uniform>(scales)[i];
    Quad<F32> steps = rounded_to<Half>(x);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) steps[k] = quotient(steps[k], scale[k]);
    steps = rounded_to<Half>(steps);
    if (multiplies) {
      Quad<F32> reciprocal;
      Quad<F32> product;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) reciprocal[k] = divide(splat(1.0f), scale[k]);
      reciprocal = rounded_to<Half>(reciprocal);
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) product[k] = rounded_product(x[k], reciprocal[k]);
      if (rounds_product) product = rounded_to<Half>(product);
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        steps[k] = select(less(magnitude_bits(reciprocal[k]), infinite), product[k], steps[k]);
      }
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      steps[k] = select(greater(magnitude_bits(steps[k]), infinite), x[k], steps[k]);
    }
    store_quad(out + i, steps);
  }
}
