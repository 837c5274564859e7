// Q8_0 has an f16 step and 32 signed bytes. The greatest magnitude gets 127.

template <>
struct Format<DataType::GgufQ8_0> {
  static constexpr GgufLayout layout{.name = "GgufQ8_0",
                                     .size = 32,
                                     .bytes = 34,
                                     .sub_size = 32,
                                     .low = {2, 8, 32},
                                     .importance = ImportanceUse::Ignored};

  template <class Blocks>
  QKERN_INLINE static void decode_scalings(const Blocks& blocks, Scaling* scalings) {
    scalings[0] = Scaling::of(blocks.half(0));
  }

  template <class Blocks>
  QKERN_INLINE static void encode(Blocks& blocks) {
    const SubBlock block(blocks, 0);
    const Real step = greatest_size(layout.size, block.x.items) / 127.0f;
    const Real inverse = 1.0f / step;
    const Real factor = pick(inverse < infinity, inverse, 0.0f);
    blocks.put_half(0, step);
    blocks.put_codes(0, [&](int i) { return round_away((block.x[i] * factor).value) & splat(0xff); });
  }
};
