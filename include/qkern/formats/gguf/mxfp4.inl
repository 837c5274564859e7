// GGUF's MXFP4 has one exponent byte and 32 e2m1 floats. Its ties go toward zero, and it has no -0 and no NaN, so its
// codes differ from those of the OCP's MXFP4.

template <>
struct Format<DataType::GgufMXFP4> {
  static constexpr GgufLayout layout{.name = "GgufMXFP4",
                                     .size = 32,
                                     .bytes = 17,
                                     .sub_size = 32,
                                     .low = {1, 4, 16},
                                     .levels = doubled_e2m1,
                                     .importance = ImportanceUse::Ignored};

  template <class Blocks>
  QKERN_INLINE static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    scalings[0] = Scaling::of(step_for(blocks.byte(0)));
  }

  template <class Blocks>
  static void encode(Blocks& blocks) {
    const SubBlock block(blocks, 0);
    const Real greatest = greatest_size(layout.size, block.x.items);
    // The largest e2m1 has an exponent of 2. Below 2^-125 the byte wraps, as ggml's does, and every code is then 0.
    const I32 exponent = select(greatest > 0.0f, (floor_of_log2(greatest) + splat(127 - 2)) & splat(0xff), splat(0));
    const Real step = step_for(exponent);
    Reals<7> midpoints;  // One beside a level that overflows is infinite or NaN, and so is never passed.
    for (int k = 0; k < 7; ++k) {
      const Real lower = step * static_cast<float>(doubled_e2m1[k]);
      midpoints[k] = lower + (step * static_cast<float>(doubled_e2m1[k + 1]) - lower) * 0.5f;
    }
    blocks.put_byte(0, exponent);
    blocks.put_codes(0, [&](int i) {
      I32 code = splat(0);
      QKERN_UNROLL
      for (int k = 0; k < 7; ++k) code = select(size_of(block.x[i]) > midpoints[k], splat(k + 1), code);
      return select(-block.x[i] > midpoints[0], code | splat(8), code);
    });
  }

 private:
  /// 2^(exponent - 128), since the levels are doubled. The lowest two are subnormal.
  QKERN_INLINE static Real step_for(I32 exponent) {
    const I32 subnormal = shift_left<21>(exponent + splat(1));
    return Real::of(as_float(select(less(exponent, splat(2)), subnormal, shift_left<23>(exponent - splat(1)))));
  }

  /// `floorf(log2f(x))`. Just below a power of two, the logarithm rounds up to a whole number.
  QKERN_INLINE static I32 floor_of_log2(Real x) {
    constexpr float log2_of_e = 1.442695f;  // NOLINT(modernize-use-std-numbers): one more header for every file.
    const Mask is_tiny = x < 0x1p-64f;
    const I32 bits = as_bits(pick(is_tiny, x * 0x1p64f, x).value);
    const I32 above = shift_right<23>(bits) - select(is_tiny, splat(126 + 64), splat(126));
    const Real fraction = Real::of(as_float((bits & splat(0x7f'ffff)) | splat_bits(bits_of(0.5f))));
    return select(real_of(above) + (fraction - 1.0f) * log2_of_e < real_of(above), above - splat(1), above);
  }
};
