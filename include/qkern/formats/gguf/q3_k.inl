// Q3_K has 16 sub-blocks of 16 three-bit codes, each with a signed step of six bits.

template <>
struct Format<DataType::GgufQ3_K> {
  static constexpr GgufLayout layout{
      .name = "GgufQ3_K", .size = 256, .bytes = 110, .sub_size = 16, .low = {32, 2, 32}, .high = {0, 1, 32}, .zero = 4};
  static constexpr SixBitSteps steps{.unit_offset = 108, .low = {96, 4, 8}, .high = {104, 2, 4}};

  template <class Blocks>
  static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    steps.decode(blocks, scalings);
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    const Real spread = blocks.has_importance() ? 2.0f * block_sum_of_squares(blocks) / 256.0f : 0.0f;
    Fits fits;
    const auto search = [&](int sub, I32* codes) {
      SubBlock values(blocks, sub);
      if (!blocks.has_importance()) return refine_from_peak(values, codes);
      values.weigh_by_importance(blocks, sub, spread);
      fits.weights[sub] = sum_of(values.n, values.weights.items);
      return fit_signed(values.sample(), layout.zero, codes);
    };
    for (int sub = 0; sub < layout.subs(); ++sub) fits.steps[sub] = in_own_frame(search, sub, nullptr);
    Codes<most_subs> codes;
    const Real unit = blocks.has_importance()
                          ? fit_signed({layout.subs(), fits.steps.items, fits.weights.items}, 32, codes.items)
                          : quantize_by_peak(fits.steps.items, codes.items);
    steps.put(blocks, unit, codes.items);
    put_nearest_codes(blocks, search);
  }

 private:
  template <class Values>
  static Real refine_from_peak(Values& values, I32* codes) {
    square_each(values.n, values.x.items, values.weights.items);
    const Real peak = signed_peak(values.n, values.x.items);
    Codes<layout.sub_size> levels;
    const Real step = refine_levels(values.sample(), -4.0f / peak, -4, 3, levels.items);
    const Mask is_empty = size_of(peak) < negligible;
    for (int i = 0; codes != nullptr && i < values.n; ++i)
      codes[i] = select(is_empty, splat(0), levels[i] + splat(layout.zero));
    return pick(is_empty, 0.0f, step);
  }

  /// Quantizes the steps so that their peak gets the lowest code, and returns their scale.
  QKERN_INLINE static Real quantize_by_peak(const Real* found, I32* codes) {
    const Real peak = signed_peak(layout.subs(), found);
    const Real inverse = -32.0f / peak;
    for (int sub = 0; sub < layout.subs(); ++sub) {
      codes[sub] = select(is_zero(peak), splat(0), nearest_within(inverse * found[sub], -32, 31) + splat(32));
    }
    return pick(is_zero(peak), 0.0f, 1.0f / inverse);
  }
};
