// Q6_K has 16 sub-blocks of 16 six-bit codes. Each one's step is a signed byte, as a multiple of one f16.

template <>
struct Format<DataType::GgufQ6_K> {
  static constexpr GgufLayout layout{.name = "GgufQ6_K",
                                     .size = 256,
                                     .bytes = 210,
                                     .sub_size = 16,
                                     .low = {0, 4, 64},
                                     .high = {128, 2, 32},
                                     .zero = 32};

  template <class Blocks>
  static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    const Real unit = blocks.half(208);
    for (int sub = 0; sub < layout.subs(); ++sub) {
      scalings[sub] = Scaling::of(unit * real_of(shift_right<24>(shift_left<24>(blocks.byte(192 + sub)))));
    }
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    const auto search = [&](int sub, I32* codes) {
      SubBlock values(blocks, sub);
      square_each(values.n, values.x.items, values.weights.items);
      if (blocks.has_importance()) blocks.load_importance(sub * values.n, values.n, values.weights.items);
      return fit_signed(values.sample(), layout.zero, codes);
    };
    Reals<most_subs> steps;
    for (int sub = 0; sub < layout.subs(); ++sub) steps[sub] = in_own_frame(search, sub, nullptr);
    const Real peak = signed_peak(layout.subs(), steps.items);
    const Mask is_empty = size_of(peak) < negligible;  // Every byte is then 0.
    const Real inverse = -128.0f / peak;
    blocks.put_half(208, pick(is_empty, 0.0f, 1.0f / inverse));
    for (int sub = 0; sub < layout.subs(); ++sub) {
      blocks.put_byte(192 + sub, select(is_empty, splat(0), min(nearest(inverse * steps[sub]), splat(127))));
    }
    put_nearest_codes(blocks, [&](int sub, I32* codes) {
      search(sub, codes);
      for (int i = 0; i < layout.sub_size; ++i) codes[i] = select(is_empty, splat(0), codes[i]);
    });
  }
};
