// IQ4_NL has an f16 step for 32 codes, each of which picks one of `iq4_levels`. IQ4_XS has 8 such sub-blocks, with
// signed steps of six bits.

/// Finds the step of each sub-block.
template <class Blocks>
void fit_iq4_steps(const Blocks& blocks, Real* steps) {
  constexpr float twice_a_share = 2.0f / Blocks::layout.size;
  const Real spread = blocks.has_importance() ? block_sum_of_squares(blocks) * twice_a_share : 0.0f;
  for (int sub = 0; sub < Blocks::layout.subs(); ++sub) {
    SubBlock values(blocks, sub);
    square_each(values.n, values.x.items, values.weights.items);
    if (blocks.has_importance()) values.weigh_by_importance(blocks, sub, spread);
    steps[sub] = fit_levels(values.sample());
  }
}

/// `step` is not yet rounded to f16, as in ggml.
template <class Blocks>
void put_iq4_codes(Blocks& blocks, int sub, const Real& step) {
  const SubBlock values(blocks, sub);
  const Real inverse = reciprocal_or_zero(step);
  blocks.put_codes(sub, [&](int i) { return nearest_iq4_level(inverse * values.x[i]).code; });
}

template <>
struct Format<DataType::GgufIQ4_NL> {
  static constexpr GgufLayout layout{
      .name = "GgufIQ4_NL", .size = 32, .bytes = 18, .sub_size = 32, .low = {2, 4, 16}, .levels = iq4_levels};

  template <class Blocks>
  QKERN_INLINE static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    scalings[0] = Scaling::of(blocks.half(0));
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    Real step;
    fit_iq4_steps(blocks, &step);
    blocks.put_half(0, step);
    put_iq4_codes(blocks, 0, step);
  }
};

template <>
struct Format<DataType::GgufIQ4_XS> {
  static constexpr GgufLayout layout{
      .name = "GgufIQ4_XS", .size = 256, .bytes = 136, .sub_size = 32, .low = {8, 4, 16}, .levels = iq4_levels};
  static constexpr SixBitSteps steps{.unit_offset = 0, .low = {4, 4, 1}, .high = {2, 2, 1}};

  template <class Blocks>
  static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    steps.decode(blocks, scalings);
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    Reals<8> found;
    fit_iq4_steps(blocks, found.items);
    const Real unit = -signed_peak(8, found.items) / 32.0f;
    Codes<8> codes;
    for (int sub = 0; sub < 8; ++sub) {
      const I32 multiple = nearest_within(reciprocal_or_zero(unit) * found[sub], -32, 31);
      put_iq4_codes(blocks, sub, unit * real_of(multiple));
      codes[sub] = multiple + splat(32);
    }
    steps.put(blocks, unit, codes.items);
  }
};
