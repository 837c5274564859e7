// The loops of each kind of `Codes`. They give what its `encode` and `decode` do.

/// For the quad that starts at weight `i`, the value of each vector's block.
template <class T>
QKERN_INLINE auto block_values(const T* values, Index i, int shift) {
  Quad<decltype(splat(T{}))> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = splat(values[(i + k * lanes / group_length * group_length) >> shift]);
  return result;
}

/// `BlockScaling::steps`, except that 0 divided by 0 is 0.
template <bool MayDivide>
struct BlockScaler {
  QKERN_INLINE explicit BlockScaler(const weights::BlockTables& tables)
      : divides(MayDivide && tables.divides),
        factors(divides ? tables.scales : tables.reciprocals),
        shift(tables.shift) {}

  QKERN_INLINE Quad<F32> operator()(Quad<F32> x, Index i) const {
    const Quad<F32> factor = block_values(factors, i, shift);
    if (MayDivide && divides) {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = select(equal(magnitude_bits(x[k]), splat(0)), x[k], divide(x[k], factor[k]));
    } else {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = rounded_product(x[k], factor[k]);
    }
    return x;
  }

  bool divides;
  const float* factors;
  int shift;
};

template <DataType Type>
void float_codes_loop(Index n, std::byte* codes, const float* in, const weights::BlockTables& tables,
                      const weights::Scheme& /*scheme*/) {
  using Element = typename weights::FloatCodes<Type>::Element;
  encode_mini_floats<Element, false>(n, codes, in, Overflow::Saturate, BlockScaler<true>(tables), Traffic::Cached);
}

QKERN_LAZY void signed_codes_loop(Index n, std::byte* codes, const float* in, const weights::BlockTables& tables,
                                  const weights::Scheme& /*scheme*/) {
  const BlockScaler<false> to_steps(tables);
  for (Index i = 0; i < n; i += quad_lanes) {
    store_saturated(reinterpret_cast<std::int8_t*>(codes) + i, rounded(to_steps(load_quad(in + i), i), Ties::ToEven));
  }
}

QKERN_LAZY void offset_codes_loop(Index n, std::byte* codes, const float* in, const weights::BlockTables& tables,
                                  const weights::Scheme& scheme) {
  const BlockScaler<false> to_steps(tables);
  const I16 highest = splat_shorts(weights::highest_code(scheme));
  for (Index i = 0; i < n; i += quad_lanes) {
    Quad<F32> x = to_steps(load_quad(in + i), i);
    const Quad<I32> zero_point = block_values(tables.zero_points, i, to_steps.shift);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = x[k] + to_float(zero_point[k]);
    const Shorts shorts = pack_shorts(rounded(x, Ties::AwayFromZero));
    store_shorts(reinterpret_cast<std::uint8_t*>(codes) + i, min(shorts[0], highest), min(shorts[1], highest));
  }
}

// NF4's first code is in a byte's high nibble, so its two loops exchange neighbours.

QKERN_LAZY void normal_codes_loop(Index n, std::byte* codes, const float* in, const weights::BlockTables& tables,
                                  const weights::Scheme& /*scheme*/) {
  const BlockScaler<false> to_steps(tables);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<F32> steps = to_steps(load_quad(in + i), i);
    Quad<I32> code{splat(0), splat(0), splat(0), splat(0)};
    for (int next = 1; next < weights::NormalCodes::count; ++next) {
      const F32 threshold = splat(weights::NormalCodes::threshold_of(next));
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) code[k] = code[k] - select(less(threshold, steps[k]), splat(-1), splat(0));
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) code[k] = as_bits(exchanged<1>(as_float(code[k])));
    store_saturated(reinterpret_cast<std::uint8_t*>(codes) + i, code);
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
  const QuadParameter<float, Spacing::PerGroup> scale_at(scales);
  traffic = for_output(traffic, out, n);
  for (Index i = 0; i < n; i += quad_lanes) {
    const Quad<I32> codes = load_widened(reinterpret_cast<const std::uint8_t*>(in) + i);
    Quad<F32> y = scale_at[i];
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) y[k] = y[k] * exchanged<1>(levels[codes[k]]);
    write_reals(out + i, y, traffic);
  }
}

template <DataType Type>
weights::CodesLoop codes_loop_of(weights::FloatCodes<Type>) {
  return &float_codes_loop<Type>;
}
QKERN_LAZY weights::CodesLoop codes_loop_of(weights::SignedCodes) { return &signed_codes_loop<Unused...>; }
QKERN_LAZY weights::CodesLoop codes_loop_of(weights::OffsetCodes) { return &offset_codes_loop<Unused...>; }
QKERN_LAZY weights::CodesLoop codes_loop_of(weights::NormalCodes) { return &normal_codes_loop<Unused...>; }

/// The loop of `dequantize` for a scale per group, given a byte for each code.
template <DataType Type, class... Unused>
DecodeLoop weights_loop_of_type() {
  return decode_table<typename Codec<Type>::Format, bits_of_codec<Codec<Type>>>.per_group;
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
