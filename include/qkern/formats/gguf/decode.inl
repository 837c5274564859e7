// The loops that decode GGUF blocks. They follow a format's layout, so one copy of them serves every format.

namespace gguf {

QKERN_INLINE Bytes load_sixteen(const void* from) { return load_segments(static_cast<const std::byte*>(from), 0); }

/// Reads one field of `Width` neighbouring codes into bytes. That is one segment, or a whole vector.
template <int Width>
class FieldReader {
 public:
  QKERN_INLINE FieldReader(const BitField& field, const FieldPlace& place)
      : mask_(as<U16>(splat_shorts(field.mask() * 0x101))), place_(place) {}

  /// For a span that is a multiple of the width.
  [[nodiscard]] QKERN_INLINE U16 read(const std::uint8_t* block) const {
    return (as<U16>(Width == 16 ? load_sixteen(block + place_.byte) : load_bytes(block + place_.byte)) >> place_.bit) &
           mask_;
  }

  /// For one bit of each code, in order. It copies a byte to eight places, and keeps another bit in each.
  [[nodiscard]] QKERN_INLINE U16 read_bits(const std::uint8_t* block) const {
    static constexpr Vectors<std::uint8_t, 16> source{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    static constexpr Vectors<std::uint8_t, 16> bit{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const Bytes copies = select_bytes(load_sixteen(block + place_.byte), load_sixteen(source.items));
    const U16 kept = as<U16>(copies) & as<U16>(load_sixteen(bit.items));
    return ((kept + as<U16>(splat_shorts(0x7f7f))) >> 7) & mask_;
  }

 private:
  U16 mask_;
  FieldPlace place_;
};

/// Gives each element a signed byte, which is its level plus the layout's `zero`. Meanwhile it fetches the place of
/// the real values, so that memory is not idle.
template <int Width>
void unpack_levels(const GgufDecoding& format, Index count, std::int8_t* out, const std::uint8_t* in,
                   const float* reals) {
  const GgufLayout layout = format.layout;
  for (int first = 0; first < layout.size; first += Width) {
    const FieldReader<Width> low(layout.low, format.low_places[first / 16]);
    const FieldReader<Width> high(layout.high, format.high_places[first / 16]);
    const auto for_each_block = [&](const auto& read) {
      for (Index k = 0; k < count; ++k) {
        prefetch_lines<4 * Width>(reals, 4 * (k * layout.size + first));
        auto* to = reinterpret_cast<std::byte*>(out + k * layout.size + first);
        const auto levels = as<Bytes>(read(in + k * layout.bytes));
        Width == 16 ? store_segment(to, levels, 0) : store_bytes(to, levels);
      }
    };
    if (!layout.levels.empty()) {
      const Bytes levels = load_sixteen(layout.levels.data());
      for_each_block([&](const std::uint8_t* block) { return select_bytes(levels, as<Bytes>(low.read(block))); });
    } else if (layout.high.bits == 0) {
      for_each_block([&](const std::uint8_t* block) { return low.read(block); });
    } else if (layout.high.span == 1) {
      for_each_block(
          [&](const std::uint8_t* block) { return low.read(block) | high.read_bits(block) << layout.low.bits; });
    } else {
      for_each_block([&](const std::uint8_t* block) { return low.read(block) | high.read(block) << layout.low.bits; });
    }
  }
}

/// Whether no scaling can give a NaN, whose sign depends on the CPU, or is a subnormal that the target would flush.
QKERN_INLINE bool suit_the_loop(Index n, const float* scalings) {
  I32 greatest = splat(0);
  I32 least = splat_bits(f32_infinity);
  for (Index i = 0; i < n; i += lanes) {
    const I32 size = magnitude_bits(load(scalings + i));
    greatest = max(greatest, size);
    if constexpr (Tag::flushes_subnormals) least = min(least, select(equal(size, splat(0)), least, size));
  }
  return all(both(less(greatest, splat_bits(f32_infinity)), greater(least, splat_bits(bits_of(0x1p-126f) - 1))));
}

/// Fusing the multiply with the add changes nothing: a format with offsets has exact products, and the others add -0.
template <int SubSize>
void scale_levels(Index n, float* out, const std::int8_t* levels, int zero, const float* scalings, Traffic traffic) {
  constexpr Index turn = larger(quad_lanes, SubSize);
  Index i = 0;
  const auto scale_quad = [&](Index first) {
    const Quad<I32> codes = load_widened(levels + i + first);
    Quad<F32> values;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const float* scaling = scalings + 2 * ((first + k * lanes) / SubSize);
      values[k] = multiply_add(to_float(codes[k] - splat(zero)), splat(scaling[0]), splat(scaling[1]));
    }
    return values;
  };
  for (; i + turn <= n; i += turn, scalings += 2 * turn / SubSize) {
    QKERN_UNROLL
    for (Index first = 0; first < turn; first += quad_lanes) write_reals(out + i + first, scale_quad(first), traffic);
  }
  if constexpr (turn > 32) {  // Half a quad may be left.
    const Quad<F32> values = i < n ? scale_quad(0) : Quad<F32>{};
    for (int k = 0; i + k * lanes < n; ++k) store(out + i + k * lanes, values[k]);
  }
}

QKERN_LAZY bool decode_loop(const GgufDecoding& format, Index count, float* out, const std::uint8_t* in,
                            const float* scalings, Traffic traffic) {
  const GgufLayout& layout = format.layout;
  const Index n = count * layout.size;
  if (!suit_the_loop(2 * count * layout.subs(), scalings)) return false;
  const auto fills_vectors = [](const BitField& field) { return field.bits == 0 || field.span >= quad_lanes; };
  alignas(64) Vectors<std::int8_t, gguf_decode_length + quad_lanes> levels;
  (fills_vectors(layout.low) && fills_vectors(layout.high) ? unpack_levels<quad_lanes>
                                                           : unpack_levels<16>)(format, count, levels.items, in, out);
  std::memset(levels.items + n, 0, quad_lanes);
  (layout.sub_size == 16 ? scale_levels<16> : scale_levels<32>)(n, out, levels.items, layout.zero, scalings,
                                                                for_output(traffic, out, n));
  return true;
}

}  // namespace gguf

QKERN_LAZY GgufDecodeLoop gguf_decode_loop_of(Tag) { return &gguf::decode_loop<>; }
