// Q4_K and Q5_K have 8 sub-blocks of 32 codes. Each has a step and a drop of six bits, as multiples of two f16s.
//
// Those fill 12 bytes. Bytes 0 to 3 hold the first four steps, and bytes 4 to 7 the first four drops. The top two bits
// of those bytes are the top bits of the last four steps and drops, whose low bits share bytes 8 to 11.

template <int Bits>
struct EightSubBlocks {
  template <class Blocks>
  static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    const Real step_unit = blocks.half(0);
    const Real drop_unit = blocks.half(2);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const I32 step = blocks.byte(scales_offset + k);
      const I32 drop = blocks.byte(scales_offset + 4 + k);
      const I32 shared = blocks.byte(scales_offset + 8 + k);
      const I32 later_step = (shared & splat(15)) | shift_left<4>(shift_right<6>(step));
      const I32 later_drop = shift_right<4>(shared) | shift_left<4>(shift_right<6>(drop));
      scalings[k] = {step_unit * real_of(step & splat(63)), -(drop_unit * real_of(drop & splat(63)))};
      scalings[4 + k] = {step_unit * real_of(later_step), -(drop_unit * real_of(later_drop))};
    }
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    constexpr OffsetSearch quick_search = Bits == 4 ? OffsetSearch{-1.0f, 0.1f, 21} : OffsetSearch{-0.5f, 0.1f, 16};
    const Real spread = blocks.has_importance() ? 2.0f * block_sum_of_squares(blocks) / 256.0f : 0.0f;
    const OffsetSearch search = blocks.has_importance() ? thorough_search : quick_search;
    const auto weighed = [&](int sub) {
      SubBlock values(blocks, sub);
      if (blocks.has_importance()) {
        values.weigh_by_importance(blocks, sub, spread);
      } else {
        const Real typical = root_of(sum_of_squares(values.n, values.x.items) / 32.0f);
        for (int i = 0; i < values.n; ++i) values.weights[i] = typical + size_of(values.x[i]);
      }
      return values;
    };
    Fits fits;
    fit_offsets<Blocks>(weighed, search, fits);
    put_scales(blocks, fits);
    put_nearest_codes(blocks,
                      [&](int sub, I32* codes) { fit_offset(weighed(sub).sample(), (1 << Bits) - 1, search, codes); });
  }

 private:
  static constexpr int scales_offset = 4;

  template <class Blocks>
  static void put_scales(Blocks& blocks, const Fits& fits) {
    Codes<8> steps;
    Codes<8> drops;
    blocks.put_half(0, quantize_scales(blocks, fits.steps, fits, 63, steps.items));
    blocks.put_half(2, quantize_scales(blocks, fits.drops, fits, 63, drops.items));
    // A negative step wraps to a large code. ggml clamps that, except in Q4_K with an importance.
    const I32 highest = splat(Bits == 4 && blocks.has_importance() ? 0xff : 63);
    for (int sub = 0; sub < 8; ++sub) {
      steps[sub] = min(steps[sub], highest);
      drops[sub] = min(drops[sub], highest);
    }
    for (int k = 0; k < 4; ++k) {
      blocks.put_byte(scales_offset + k, steps[k] | shift_left<6>(shift_right<4>(steps[4 + k])));
      blocks.put_byte(scales_offset + 4 + k, drops[k] | shift_left<6>(shift_right<4>(drops[4 + k])));
      blocks.put_byte(scales_offset + 8 + k, (steps[4 + k] & splat(15)) | shift_left<4>(drops[4 + k]));
    }
  }
};

template <>
struct Format<DataType::GgufQ4_K> : EightSubBlocks<4> {
  static constexpr GgufLayout layout{.name = "GgufQ4_K", .size = 256, .bytes = 144, .sub_size = 32, .low = {16, 4, 32}};
};

template <>
struct Format<DataType::GgufQ5_K> : EightSubBlocks<5> {
  static constexpr GgufLayout layout{
      .name = "GgufQ5_K", .size = 256, .bytes = 176, .sub_size = 32, .low = {48, 4, 32}, .high = {16, 1, 32}};
};
