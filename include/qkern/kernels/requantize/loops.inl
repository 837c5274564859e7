// The loops of CodeMapping.

template <class Code>
void widen_loop(Index n, std::int32_t* out, const std::byte* in) {
  const auto* codes = reinterpret_cast<const Code*>(in);
  for (Index i = 0; i < n; i += quad_lanes) store_quad(out + i, load_widened(codes + i));
}

template <class Code>
void narrow_loop(Index n, std::byte* out, const std::int32_t* in) {
  auto* codes = reinterpret_cast<Code*>(out);
  for (Index i = 0; i < n; i += quad_lanes) store_saturated(codes + i, load_quad(in + i));
}

inline std::int32_t code_bound_loop(Index n, const std::int32_t* codes) {
  I32 bits = splat(0);
  for (Index i = 0; i < n; i += lanes) {
    const I32 x = load(codes + i);
    bits = bits | (x ^ shift_right<31>(x));
  }
  return largest_lane(bits);
}

/// Every rule counts in halves, so that one last `(halves + 1) >> 1` rounds any right shift, even one of 0.
template <FixedRounding Rule>
void rescale_loop(Index n, std::int32_t* codes, const RescaleParameters& given) {
  const RescaleParameters parameters = given;  // A copy, which the stores cannot alias.
  const I32 lowest = splat(parameters.lowest);
  const I32 highest = splat(parameters.highest);
  for (Index i = 0; i < n; i += lanes) {
    const Index place = parameters.spacing == Spacing::Uniform ? 0 : i / bundle_length;
    const bool varies = parameters.spacing == Spacing::PerElement;
    const I32 offset = varies ? load(parameters.offsets + i) : splat(parameters.offsets[place]);
    const I32 left_shift = varies ? load(parameters.left_shifts + i) : splat(parameters.left_shifts[place]);
    const I32 multiplier = varies ? load(parameters.multipliers + i) : splat(parameters.multipliers[place]);
    const I32 right_shift = varies ? load(parameters.right_shifts + i) : splat(parameters.right_shifts[place]);
    const I32 zero_point = varies ? load(parameters.zero_points + i) : splat(parameters.zero_points[place]);
    const I32 steps = shift_each<true>(load(codes + i) + offset, left_shift);
    I32 halves;
    if constexpr (Rule == FixedRounding::Once) {
      halves = multiply_q31<false>(steps + steps, multiplier);
    } else {
      const I32 product = multiply_q31<true>(steps, multiplier);
      halves = product + product;
      // Half a step less sends a negative tie down, and changes nothing else.
      if constexpr (Rule == FixedRounding::TwiceAway) halves = halves + shift_right<31>(product);
    }
    const I32 rounded = shift_right<1>(shift_each<false>(halves, right_shift) + splat(1));
    store(codes + i, clamp(rounded + zero_point, lowest, highest));
  }
}

QKERN_LAZY RequantizeLoops requantize_loops(Tag, const TypeFacts& in, const TypeFacts& out, FixedRounding rule) {
  using enum FixedRounding;
  return {in.bytes == 1 ? (in.lowest < 0 ? &widen_loop<std::int8_t> : &widen_loop<std::uint8_t>)
                        : (in.lowest < 0 ? &widen_loop<std::int16_t> : &widen_loop<std::uint16_t>),
          out.bytes == 1 ? (out.lowest < 0 ? &narrow_loop<std::int8_t> : &narrow_loop<std::uint8_t>)
                         : (out.lowest < 0 ? &narrow_loop<std::int16_t> : &narrow_loop<std::uint16_t>),
          &code_bound_loop,
          rule == Once      ? &rescale_loop<Once>
          : rule == TwiceUp ? &rescale_loop<TwiceUp>
                            : &rescale_loop<TwiceAway>};
}
