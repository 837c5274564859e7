// The loops of each kind of `Codes`. They give what its `encode` and `decode` do.

/// For the quad that starts at weight `i`, the value of each vector's block.
template <class T>
QKERN_INLINE auto block_values(const T* values, Index i, int shift) {
  Quad<decltype(splat(T{}))> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = splat(values[(i + k * lanes / bundle_length * bundle_length) >> shift]);
  return result;
}

/// The nearest e2m1 to a magnitude. Its levels are 0.5, 1 or 2 apart, so the code is the least of three linear
/// functions. Adding 2^23 rounds each to an integer, which the sum's low bits then hold.
QKERN_INLINE I32 e2m1_code_of(F32 magnitude) {
  const I32 fine = as_bits(multiply_add(magnitude, splat(2.0f), splat(0x1p23f)));
  const I32 middle = as_bits(magnitude + splat(0x1p23f + 2));
  const I32 coarse = as_bits(multiply_add(magnitude, splat(0.5f), splat(0x1p23f + 4)));
  return min(min(fine, middle), coarse) - as_bits(splat(0x1p23f));
}

// Each `codes_for` gives the codes for a quad of steps.

template <DataType Type>
QKERN_INLINE Shorts codes_for(weights::FloatCodes<Type>, const Quad<F32>& steps, const Quad<I32>& /*zero_point*/,
                              I16 /*highest*/) {
  using Element = typename weights::FloatCodes<Type>::Element;
  Shorts result;
  QKERN_UNROLL
  for (int half = 0; half < 2; ++half) {
    Vectors<I32, 2> code;
    QKERN_UNROLL
    for (int k = 0; k < 2; ++k) {
      const I32 magnitude = magnitude_bits(steps[2 * half + k]);
      if constexpr (Type == DataType::Float4E2M1) {
        code[k] = e2m1_code_of(as_float(magnitude));
      } else {
        const I32 largest = as_bits(splat(weights::FloatCodes<Type>::largest));
        code[k] = code_of<NarrowFloat<Element::mantissa_bits, Element::bias>>(min(magnitude, largest));
      }
    }
    I16 codes = pack_shorts(code[0], code[1]);
    if constexpr (Type == DataType::Float4E2M1) codes = min(codes, splat_shorts(Element::highest));
    result[half] = with_signs<Element>(codes, pack_shorts(as_bits(steps[2 * half]), as_bits(steps[2 * half + 1])));
  }
  return result;
}

QKERN_INLINE Shorts codes_for(weights::SignedCodes, const Quad<F32>& steps, const Quad<I32>& /*zero_point*/,
                              I16 /*highest*/) {
  return pack_shorts(rounded(steps, Ties::ToEven));
}

QKERN_INLINE Shorts codes_for(weights::OffsetCodes, Quad<F32> steps, const Quad<I32>& zero_point, I16 highest) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) steps[k] = steps[k] + to_float(zero_point[k]);
  const Shorts codes = pack_shorts(rounded(steps, Ties::AwayFromZero));
  return {min(codes[0], highest), min(codes[1], highest)};
}

/// The threshold for step `Depth` of a binary search among `Count` codes from `First`, given the steps before it.
template <int First, int Count, int Depth>
QKERN_INLINE F32 normal_threshold(const Vectors<Mask, 4>& is_above) {
  constexpr int level = Count == 16 ? 0 : Count == 8 ? 1 : Count == 4 ? 2 : 3;
  if constexpr (level == Depth) {
    return splat(weights::NormalCodes::threshold_of(First + Count / 2));
  } else {
    return select(is_above[level], normal_threshold<First + Count / 2, Count / 2, Depth>(is_above),
                  normal_threshold<First, Count / 2, Depth>(is_above));
  }
}

/// NF4's first code is in a byte's high nibble, so this and its decoder exchange neighbours.
QKERN_INLINE Shorts codes_for(weights::NormalCodes, const Quad<F32>& steps, const Quad<I32>& /*zero_point*/,
                              I16 /*highest*/) {
  Quad<I32> codes;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    Vectors<Mask, 4> is_above{};
    is_above[0] = less(normal_threshold<0, 16, 0>(is_above), steps[k]);
    is_above[1] = less(normal_threshold<0, 16, 1>(is_above), steps[k]);
    is_above[2] = less(normal_threshold<0, 16, 2>(is_above), steps[k]);
    is_above[3] = less(normal_threshold<0, 16, 3>(is_above), steps[k]);
    I32 code = splat(0);
    QKERN_UNROLL
    for (int bit = 0; bit < 4; ++bit) code = code | as_bits(keep_if(is_above[bit], as_float(splat(8 >> bit))));
    codes[k] = as_bits(exchanged<1>(as_float(code)));
  }
  return pack_shorts(codes);
}

template <class Codes, bool Divides>
void encode_blocks_loop(Index n, std::byte* codes, const float* in, const weights::BlockTables& tables,
                        const weights::Scheme& scheme, weights::NextPiece next) {
  using Code = std::conditional_t<std::is_same_v<Codes, weights::SignedCodes>, std::int8_t, std::uint8_t>;
  const float* const factors = Divides ? tables.scales : tables.reciprocals;
  const I16 highest = splat_shorts(weights::highest_code(scheme));
  const int shift = tables.shift;
  for (Index i = 0; i < n; i += quad_lanes) {
    prefetch_lines<quad_lanes * sizeof(float)>(next.tensor, (next.position + i) * next.element_size);
    Quad<F32> x = load_quad(in + i);
    const Quad<F32> factor = block_values(factors, i, shift);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      if constexpr (Divides) {  // 0 divided by 0 must be 0.
        x[k] = select(equal(magnitude_bits(x[k]), splat(0)), x[k], divide(x[k], factor[k]));
      } else {
        x[k] = rounded_product(x[k], factor[k]);
      }
    }
    const Shorts shorts = codes_for(Codes{}, x, block_values(tables.zero_points, i, shift), highest);
    store_shorts(reinterpret_cast<Code*>(codes) + i, shorts[0], shorts[1]);
  }
}

/// Looks NF4's levels up.
QKERN_LAZY class NormalLevels {
 public:
  QKERN_INLINE NormalLevels() {
    // Plane k has byte k of each level's difference from the first. So a lane's three zero bytes look up zeros.
    static constexpr auto table = [] {
      Vectors<Vectors<std::uint8_t, 16>, 4> planes{};
      for (int i = 0; i < 4 * 16; ++i) {
        planes.items[i / 16].items[i % 16] = static_cast<std::uint8_t>((bits_of(levels[i % 16]) ^ first) >> i / 16 * 8);
      }
      return planes;
    }();
    for (int k = 0; k < 4; ++k) planes_[k] = load_segments(reinterpret_cast<const std::byte*>(table[k].items), 0);
  }

  QKERN_INLINE F32 operator[](I32 codes) const {
    if constexpr (Tag::selects_bytes_fast) {
      I32 bits = as<I32>(select_bytes(planes_[3], as<Bytes>(codes)));
      QKERN_UNROLL
      for (int k = 2; k >= 0; --k) bits = shift_left<8>(bits) | as<I32>(select_bytes(planes_[k], as<Bytes>(codes)));
      return as_float(bits ^ splat_bits(first));
    } else {
      const auto code = lanes_of<std::int32_t>(codes);
      Vectors<float, lanes> level;
      QKERN_UNROLL
      for (int k = 0; k < lanes; ++k) level[k] = levels[code[k]];
      return as<F32>(level);
    }
  }

 private:
  static constexpr const float* levels = weights::NormalCodes::levels;
  static constexpr std::uint32_t first = bits_of(levels[0]);

  Quad<Bytes> planes_;
};

QKERN_LAZY void normal_weights_loop(Index n, float* out, const std::byte* in, const float* scales,
                                    const std::int32_t* /*zero_points*/, Traffic traffic, Spacing /*spacing*/) {
  const NormalLevels<Unused...> levels;
  const QuadParameter<float, Spacing::PerBundle> scale_at(scales);
  traffic = for_output(traffic, out, n);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<I32> codes = load_widened(reinterpret_cast<const std::uint8_t*>(in) + i);
    Quad<F32> y = scale_at[i];
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) y[k] = y[k] * exchanged<1>(levels[codes[k]]);
    write_reals(out + i, y, traffic);
  }
}

/// The loop of `dequantize` for a scale per bundle, given a byte for each code.
template <DataType Type, class... Unused>
DecodeLoop weights_loop_of_type() {
  return decode_table<typename Codec<Type>::Format, bits_of_codec<Codec<Type>>>.per_bundle;
}

template <DataType Type>
DecodeLoop weights_loop_of(weights::FloatCodes<Type>) {
  return weights_loop_of_type<Type>();
}
QKERN_LAZY DecodeLoop weights_loop_of(weights::SignedCodes) {
  return weights_loop_of_type<DataType::QSymmS8, Unused...>();
}
QKERN_LAZY DecodeLoop weights_loop_of(weights::OffsetCodes) {
  return weights_loop_of_type<DataType::QAsymmU8, Unused...>();
}
QKERN_LAZY DecodeLoop weights_loop_of(weights::NormalCodes) { return &normal_weights_loop<Unused...>; }
