// Finds the reach of each block, and then its scaling with one block in each lane.

/// In each segment, halves the lanes of both vectors by keeping the greater of two, and interleaves the rest.
QKERN_INLINE I32 merged_maxima(I32 a, I32 b) {
  const Vectors<Bytes, 2> pair = zip<4>(as<Bytes>(a), as<Bytes>(b));
  return max(as<I32>(pair[0]), as<I32>(pair[1]));
}

/// Raises each of four values to the greatest lane of its vector.
QKERN_INLINE void raise_to_largest(std::int32_t* values, const Quad<I32>& x) {
  I32 largest = merged_maxima(merged_maxima(x[0], x[2]), merged_maxima(x[1], x[3]));
  if constexpr (lanes > 8) largest = max(largest, as_bits(exchanged<8>(as_float(largest))));
  if constexpr (lanes > 4) largest = max(largest, as_bits(exchanged<4>(as_float(largest))));
  auto* const bytes = reinterpret_cast<std::byte*>(values);
  store_segment(bytes, as<Bytes>(max(largest, as<I32>(load_segments(bytes, 0)))), 0);
}

QKERN_LAZY void block_reach_loop(Runs blocks, weights::BlockTables& tables, const float* in) {
  static_assert(weights::blocks_at_once == 4);
  for (Index block = 0; block < blocks.count; block += 4, in += 4 * blocks.length) {
    Quad<I32> above;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) above[k] = as_bits(load(in + k * blocks.length));
    Quad<I32> below = above;  // As unsigned numbers, negative floats are the greatest.
    for (Index i = lanes; i < blocks.length; i += lanes) {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        const I32 x = as_bits(load(in + k * blocks.length + i));
        above[k] = max(above[k], x);
        below[k] = max_unsigned(below[k], x);
      }
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) below[k] = below[k] ^ splat_bits(f32_sign);
    raise_to_largest(tables.belows + block, below);
    raise_to_largest(tables.aboves + block, above);
  }
}

/// Magnitudes, of which the greater is ordinary.
struct BlockReaches {
  F32 below;
  F32 above;
  F32 peak;
  float global_scale;
};

struct BlockScalings {
  F32 scale;
  F32 reciprocal;
  I32 zero_point;
};

/// The nearest value of a narrower float, for a magnitude within its range.
template <class Narrow>
QKERN_INLINE F32 nearest_in(F32 magnitude) {
  return as_float(magnitude_of<Narrow>(code_of<Narrow>(as_bits(magnitude))));
}

// Each of these gives what its rule's `choose` does.

template <DataType Element>
QKERN_INLINE BlockScalings scalings_for(weights::Rule<Mx<Element>> rule, const BlockReaches& blocks,
                                        const weights::Scheme& scheme) {
  I32 code = shift_right<23>(as_bits(blocks.peak)) - splat(rule.top_exponent);
  if (scheme.rounds_scale_up) {
    const I32 wanted = as_bits(divide(blocks.peak, splat(weights::FloatCodes<Element>::largest)));
    code = shift_right<23>(wanted);
    const F32 exponent = to_float(code - splat(127));
    const F32 excess = to_float(wanted & splat(0x7f'ffff)) * splat(0x1p-23f);
    code =
        select(less(exponent, exponent + rounded_product(excess, splat(weights::log2_slope))), code + splat(1), code);
  }
  return {as_float(shift_left<23>(code)), as_float(shift_left<23>(splat(2 * 127) - code)), splat(0)};
}

template <std::same_as<weights::Rule<NvFp4>> Rule>
QKERN_INLINE BlockScalings scalings_for(Rule, const BlockReaches& blocks, const weights::Scheme& /*scheme*/) {
  using Scale = typename Rule::ScaleCodes::Element;
  const float global = Rule::divisor_for(blocks.global_scale);
  const F32 wanted = divide(divide(blocks.peak, splat(Rule::Codes::largest)), splat(global));
  const F32 scale = nearest_in<NarrowFloat<Scale::mantissa_bits, Scale::bias>>(
      clamp(wanted, splat(Rule::least_scale), splat(Rule::ScaleCodes::largest)));
  return {scale, divide(splat(1.0f / global), scale), splat(0)};
}

template <std::same_as<weights::Rule<MatMulNBits>> Rule>
QKERN_INLINE BlockScalings scalings_for(Rule, const BlockReaches& blocks, const weights::Scheme& scheme) {
  F32 size = blocks.peak * splat(1.0f / static_cast<float>(scheme.middle_code));
  I32 sign = select(less(blocks.below, blocks.above), splat_bits(f32_sign), splat(0));
  I32 zero_point = splat(scheme.middle_code);
  if (scheme.has_zero_points) {
    const I32 highest = splat(weights::highest_code(scheme));
    size = divide(blocks.above + blocks.below, to_float(highest));
    sign = splat(0);
    zero_point = min(round_away(divide(blocks.below, size)), highest);
  }
  if (scheme.scale_type == DataType::Float16) size = nearest_in<f16::Finite>(size);
  const F32 scale = as_float(as_bits(size) | sign);
  return {scale, quotient(splat(1.0f), scale), zero_point};
}

template <std::same_as<weights::Rule<Nf4>> Rule>
QKERN_INLINE BlockScalings scalings_for(Rule, const BlockReaches& blocks, const weights::Scheme& /*scheme*/) {
  return {blocks.peak, divide(splat(1.0f), blocks.peak), splat(0)};
}

template <class Rule>
bool choose_scalings_loop(Index count, weights::BlockTables& tables, const weights::Scheme& given, float global_scale) {
  const weights::Scheme scheme = given;  // A copy, which the stores cannot alias.
  bool are_ordinary = true;
  for (Index i = 0; i < count; i += lanes) {
    I32 below = load(tables.belows + i);
    I32 above = load(tables.aboves + i);
    const I32 peak = max(below, above);
    const Mask is_ordinary = both(less(splat_bits(bits_of(1 / weights::ordinary_peak)), peak),
                                  less(peak, splat_bits(bits_of(weights::ordinary_peak))));
    if (!all(is_ordinary)) [[unlikely]] {  // The other lanes work on a harmless stand-in.
      are_ordinary = false;
      below = select(is_ordinary, below, as_bits(splat(1.0f)));
      above = select(is_ordinary, above, as_bits(splat(1.0f)));
    }
    const BlockScalings chosen =
        scalings_for(Rule{}, {as_float(below), as_float(above), as_float(max(below, above)), global_scale}, scheme);
    store(tables.scales + i, chosen.scale);
    store(tables.reciprocals + i, chosen.reciprocal);
    store(tables.zero_points + i, chosen.zero_point);
  }
  return are_ordinary;
}
