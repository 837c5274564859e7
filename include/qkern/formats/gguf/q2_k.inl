// Q2_K has 16 sub-blocks of 16 two-bit codes. A byte holds each one's step and drop, as multiples of two f16s.

template <>
struct Format<DataType::GgufQ2_K> {
  static constexpr GgufLayout layout{.name = "GgufQ2_K", .size = 256, .bytes = 84, .sub_size = 16, .low = {16, 2, 32}};

  template <class Blocks>
  static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    const Real step_unit = blocks.half(80);
    const Real drop_unit = blocks.half(82);
    for (int sub = 0; sub < layout.subs(); ++sub) {
      const I32 byte = blocks.byte(sub);
      scalings[sub] = {step_unit * real_of(byte & splat(15)), -(drop_unit * real_of(shift_right<4>(byte)))};
    }
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    const Real spread = blocks.has_importance() ? block_sum_of_squares(blocks) / 256.0f : 0.0f;
    const OffsetSearch search = blocks.has_importance() ? thorough_search : OffsetSearch{-0.5f, 0.1f, 16, false};
    const auto weighed = [&](int sub) {
      SubBlock values(blocks, sub);
      for (int i = 0; i < values.n; ++i) values.weights[i] = size_of(values.x[i]);
      if (blocks.has_importance()) values.weigh_by_importance(blocks, sub, spread);
      return values;
    };
    Fits fits;
    fit_offsets<Blocks>(weighed, search, fits);
    Codes<most_subs> steps;
    Codes<most_subs> drops;
    blocks.put_half(80, quantize_scales(blocks, fits.steps, fits, 15, steps.items));
    blocks.put_half(82, quantize_scales(blocks, fits.drops, fits, 15, drops.items));
    for (int sub = 0; sub < layout.subs(); ++sub) blocks.put_byte(sub, steps[sub] | shift_left<4>(drops[sub]));
    put_nearest_codes(blocks, [&](int sub, I32* codes) { fit_offset(weighed(sub).sample(), 3, search, codes); });
  }
};
