// The loops that widen f16 or bf16 scales, and that measure values in steps of them.

QKERN_NOINLINE inline void widen_scales_loop(Index n, float* out, const std::uint16_t* in, DataType scale_type) {
  for (Index i = 0; i < n; i += quad_lanes) {
    store_quad(out + i,
               scale_type == DataType::Float16 ? load_f16(in + i) : load_reals(detail_formats::BFloat16{}, in + i));
  }
}

/// `rounded_to`, for four vectors. It is called up to four times, and SSE2 converts f16 in software, so it is not
/// inlined.
QKERN_NOINLINE inline void round_to_half(DataType scale_type, Quad<F32>& x) {
  Vectors<std::uint16_t, int{quad_lanes}> stored;
  scale_type == DataType::Float16 ? store_f16(stored.items, x)
                                  : store_reals(detail_formats::BFloat16{}, stored.items, x);
  Vectors<float, int{quad_lanes}> widened;
  widen_scales_loop(quad_lanes, widened.items, stored.items, scale_type);
  x = load_quad(widened.items);
}

/// `to_steps`, except that a NaN keeps the input's sign.
inline void half_steps_loop(Index n, float* out, const float* in, const float* scales, const HalfScaling& how) {
  const I32 infinite = splat_bits(f32_infinity);
  const QuadParameter<float, Spacing::Any> scale_at(scales, how.spacing);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> x = load_quad(in + i);
    const Quad<F32> scale = scale_at[i];
    Quad<F32> steps = x;
    round_to_half(how.scale_type, steps);
    for (int k = 0; k < 4; ++k) steps[k] = quotient(steps[k], scale[k]);
    round_to_half(how.scale_type, steps);
    if (how.multiplies) {
      Quad<F32> reciprocal;
      Quad<F32> product;
      for (int k = 0; k < 4; ++k) reciprocal[k] = divide(splat(1.0f), scale[k]);
      round_to_half(how.scale_type, reciprocal);
      for (int k = 0; k < 4; ++k) product[k] = rounded_product(x[k], reciprocal[k]);
      if (how.rounds_product) round_to_half(how.scale_type, product);
      for (int k = 0; k < 4; ++k)
        steps[k] = select(less(magnitude_bits(reciprocal[k]), infinite), product[k], steps[k]);
    }
    for (int k = 0; k < 4; ++k)
      store(out + i + k * lanes, select(greater(magnitude_bits(steps[k]), infinite), x[k], steps[k]));
  }
}

inline HalfStepsLoop half_steps_loop_of(Tag) { return &half_steps_loop; }
inline WidenScalesLoop widen_scales_loop_of(Tag) { return &widen_scales_loop; }
