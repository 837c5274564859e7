// Q4_0 and Q5_0 have an f16 step for 32 weights. Q4_1 and Q5_1 have an f16 offset too.

template <bool HasOffset>
struct SmallBlock {
  template <class Blocks>
  QKERN_INLINE static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    scalings[0] = HasOffset ? Scaling{blocks.half(0), blocks.half(2)} : Scaling::of(blocks.half(0));
  }

  template <class Blocks>
  QKERN_INLINE static void encode(Blocks& blocks) {
    blocks.has_importance() ? search(blocks) : span_the_range(blocks);
  }

 private:
  template <class Blocks>
  QKERN_INLINE static void put_scaling(Blocks& blocks, const Scaling& scaling) {
    blocks.put_half(0, scaling.step);
    if constexpr (HasOffset) blocks.put_half(2, scaling.offset);
  }

  template <class Blocks>
  QKERN_NOINLINE static void search(Blocks& blocks) {
    constexpr GgufLayout layout = Blocks::layout;
    SubBlock block(blocks, 0);
    block.weigh_by_importance(blocks, 0, blocks.row_mean_square());
    Codes<> codes;
    if constexpr (HasOffset) {
      put_scaling(blocks, fit_offset(block.sample(), layout.highest_code(), thorough_search, codes.items));
    } else {
      put_scaling(blocks, Scaling::of(fit_signed(block.sample(), layout.zero, codes.items)));
    }
    blocks.put_codes(0, [&](int i) { return codes[i]; });
  }

  /// The lowest code goes to the least weight, or without an offset to the peak. So half of those steps are negative.
  template <class Blocks>
  QKERN_INLINE static void span_the_range(Blocks& blocks) {
    const SubBlock block(blocks, 0);
    const Real* x = block.x.items;
    constexpr GgufLayout layout = Blocks::layout;
    constexpr auto zero = static_cast<float>(layout.zero);
    Real least = 0.0f;
    Real step;
    if constexpr (HasOffset) {
      const Extremes extremes = first_extremes(layout.size, x);
      least = extremes.least;
      step = (extremes.greatest - least) / static_cast<float>(layout.highest_code());
    } else {
      step = signed_peak_of_finite(layout.size, x) / -zero;
    }
    const Real inverse = reciprocal_or_zero(step);
    // Where the step or its reciprocal overflows, ggml's conversion leaves every code 0.
    const Mask is_usable = both(size_of(step) < infinity, size_of(inverse) < infinity);
    const I32 highest = select(is_usable, splat(layout.highest_code()), splat(0));
    const Real factor = pick(is_usable, inverse, 0.0f);
    const Real origin = pick(is_usable, least, 0.0f);
    put_scaling(blocks, {step, least});
    blocks.put_codes(0, [&](int i) {
      return min(truncate(((HasOffset ? x[i] - origin : x[i]) * factor + (zero + 0.5f)).value), highest);
    });
  }
};

template <>
struct Format<DataType::GgufQ4_0> : SmallBlock<false> {
  static constexpr GgufLayout layout{.name = "GgufQ4_0",
                                     .size = 32,
                                     .bytes = 18,
                                     .sub_size = 32,
                                     .low = {2, 4, 16},
                                     .zero = 8,
                                     .importance = ImportanceUse::ColumnsAndRow};
};

template <>
struct Format<DataType::GgufQ4_1> : SmallBlock<true> {
  static constexpr GgufLayout layout{.name = "GgufQ4_1",
                                     .size = 32,
                                     .bytes = 20,
                                     .sub_size = 32,
                                     .low = {4, 4, 16},
                                     .importance = ImportanceUse::ColumnsAndRow};
};

template <>
struct Format<DataType::GgufQ5_0> : SmallBlock<false> {
  static constexpr GgufLayout layout{.name = "GgufQ5_0",
                                     .size = 32,
                                     .bytes = 22,
                                     .sub_size = 32,
                                     .low = {6, 4, 16},
                                     .high = {2, 1, 1},
                                     .zero = 16,
                                     .importance = ImportanceUse::ColumnsAndRow};
};

template <>
struct Format<DataType::GgufQ5_1> : SmallBlock<true> {
  static constexpr GgufLayout layout{.name = "GgufQ5_1",
                                     .size = 32,
                                     .bytes = 24,
                                     .sub_size = 32,
                                     .low = {8, 4, 16},
                                     .high = {4, 1, 1},
                                     .importance = ImportanceUse::ColumnsAndRow};
};
