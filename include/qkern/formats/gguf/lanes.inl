// Encodes as many GGUF blocks at once as a vector has lanes.

/// Entry `index` of 16 signed bytes, in each lane.
QKERN_INLINE I32 look_up_lanes(const std::int8_t* table, I32 index) {
  const Bytes entries = load_segments(reinterpret_cast<const std::byte*>(table), 0);
  return shift_right<24>(as<I32>(select_bytes(entries, as<Bytes>(shift_left<24>(index)))));
}

namespace gguf {

#include <qkern/formats/gguf/formats.inl>

/// Gives lane k of `x[i]` element i of block k, for `lanes` elements. The blocks lie `size` apart.
QKERN_INLINE void load_across(const float* blocks, Index size, Real* x) {
  Quad<Vectors<Bytes, segments>> rows;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k)
    rows[k] = load_segment_columns(reinterpret_cast<const std::byte*>(blocks + k * size), 16 * size);
  QKERN_UNROLL
  for (int column = 0; column < segments; ++column) {
    const Quad<Bytes> turned =
        transposed<4, 4>(Quad<Bytes>{rows[0][column], rows[1][column], rows[2][column], rows[3][column]});
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[4 * column + k] = Real::of(as<F32>(turned[k]));
  }
}

/// One copy of it for the formats whose time goes into their searches. `n` is a multiple of `lanes`.
QKERN_LAZY QKERN_NOINLINE void load_sub_blocks(const float* blocks, Index size, int n, Real* x) {
  for (int i = 0; i < n; i += lanes) load_across(blocks + i, size, x + i);
}

/// Gives 16 bytes of block k lane k of four words. The blocks lie `bytes` apart.
QKERN_INLINE void store_across(std::uint8_t* blocks, Index bytes, Quad<Bytes> words) {
  words = transposed<4, 4>(words);
  QKERN_UNROLL
  for (int k = 0; k < lanes; ++k) store_segment(reinterpret_cast<std::byte*>(blocks + k * bytes), words[k % 4], k / 4);
}

QKERN_LAZY QKERN_NOINLINE void load_importance_across(const BlockImportance* blocks, int first, int n,
                                                      Real* importance) {
  Vectors<float, lanes * most_sub_size> rows;
  for (int k = 0; k < lanes; ++k) {
    for (int i = 0; i < n; i += lanes) store(&rows[k * most_sub_size + i], load(blocks[k].columns + first + i));
  }
  load_sub_blocks(rows.items, most_sub_size, n, importance);
}

QKERN_LAZY QKERN_NOINLINE I32 gather_bytes(const std::uint8_t* first, Index stride) {
  Vectors<std::int32_t, lanes> each;
  for (int k = 0; k < lanes; ++k) each[k] = first[k * stride];
  return load(each.items);
}

QKERN_LAZY QKERN_NOINLINE Real gather_halves(const std::uint8_t* first, Index stride) {
  Vectors<std::uint16_t, quad_lanes> each{};
  for (int k = 0; k < lanes; ++k) std::memcpy(&each[k], first + k * stride, 2);
  return Real::of(load_f16(each.items)[0]);
}

/// `lanes` neighbouring blocks that are being written. Its members are those of the `BlockAccess` in reference.hpp.
template <DataType Type>
class BlockAccess {
 public:
  static constexpr DataType type = Type;
  static constexpr GgufLayout layout = Format<Type>::layout;

  QKERN_INLINE BlockAccess(std::uint8_t* blocks, const float* values, const BlockImportance* importance)
      : blocks_(blocks), values_(values), importance_(importance) {}

  QKERN_INLINE void load(int first, int n, Real* x) const {
    if constexpr (layout.subs() == 1 && layout.levels.empty() && !Tag::is_compact) {
      QKERN_UNROLL
      for (int i = 0; i < n; i += lanes) load_across(values_ + first + i, layout.size, x + i);
      return;
    }
    load_sub_blocks(values_ + first, layout.size, n, x);
    // The search leaves memory idle, so this fetches an equal share of the next blocks.
    prefetch_lines<lanes * layout.sub_size * 4>(values_, 4 * lanes * (layout.size + first));
  }

  [[nodiscard]] QKERN_INLINE bool has_importance() const { return importance_ != nullptr; }
  [[nodiscard]] Real row_mean_square() const {
    Vectors<float, lanes> each;
    for (int k = 0; k < lanes; ++k) each[k] = importance_[k].row_mean_square;
    return Real::of(as<F32>(each));
  }
  QKERN_INLINE void load_importance(int first, int n, Real* importance) const {
    load_importance_across(importance_, first, n, importance);
  }

  [[nodiscard]] QKERN_INLINE I32 byte(int offset) const { return gather_bytes(blocks_ + offset, layout.bytes); }
  [[nodiscard]] QKERN_INLINE Real half(int offset) const { return gather_halves(blocks_ + offset, layout.bytes); }

  QKERN_INLINE void put_byte(int offset, I32 bits) {
    const auto each = lanes_of<std::int32_t>(bits);
    for (int k = 0; k < lanes; ++k) blocks_[k * layout.bytes + offset] = static_cast<std::uint8_t>(each[k]);
  }

  QKERN_INLINE void put_half(int offset, Real x) {
    Vectors<std::uint16_t, quad_lanes> each;
    const F32 value = with_one_nan(x).value;
    store_f16(each.items, {value, value, value, value});
    QKERN_UNROLL
    for (int k = 0; k < lanes; ++k) std::memcpy(blocks_ + k * layout.bytes + offset, &each[k], 2);
  }

  /// The codes wait for `finish`, four to a word.
  template <class CodeAt>
  QKERN_INLINE void put_codes(int sub, const CodeAt& code_at) {
    for (int i = 0; i < layout.sub_size; i += 4) {
      Quad<I32> codes;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) codes[k] = code_at(i + k);
      words_[(sub * layout.sub_size + i) / 4] = as<U16>(saturated_bytes(codes));
    }
  }

  QKERN_INLINE void finish() {
    store_field(layout.low, 0);
    if constexpr (layout.high.span > 1) store_field(layout.high, layout.low.bits);
    if constexpr (layout.high.bits > 0 && layout.high.span == 1) store_single_bits(layout.high, layout.low.bits);
  }

 private:
  /// For a span that is a multiple of 16, so that the four codes of a word go to four neighbouring bytes.
  QKERN_INLINE void store_field(const BitField& field, int shift) {
    const U16 mask = as<U16>(splat_shorts(field.mask() * 0x101));
    const int parts = field.per_byte();
    for (int byte = 0; byte < layout.size / parts; byte += 16) {
      Quad<U16> words;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) words[k] = as<U16>(splat(0));
      QKERN_UNROLL
      for (int part = 0; part < parts; ++part) {
        const U16* codes = &words_[field.code_at(byte, part) / 4];
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) words[k] = words[k] | ((codes[k] >> shift) & mask) << (part * field.bits);
      }
      store_across(blocks_ + field.offset + byte, layout.bytes, as<Quad<Bytes>>(words));
    }
  }

  /// For one bit of each code, in order.
  QKERN_INLINE void store_single_bits(const BitField& field, int shift) {
    const auto four_bits = [&](int word) {
      const I32 bits = shift_right_by(as<I32>(words_[word]), shift) & splat(0x0101'0101);
      const I32 pairs = bits | shift_right<7>(bits);
      return (pairs | shift_right<14>(pairs)) & splat(15);
    };
    for (int byte = 0; byte < layout.size / 8; ++byte)
      put_byte(field.offset + byte, four_bits(2 * byte) | shift_left<4>(four_bits(2 * byte + 1)));
  }

  std::uint8_t* blocks_;
  const float* values_;
  const BlockImportance* importance_;
  Vectors<U16, layout.size / 4> words_;
};

template <DataType Type>
void encode_loop(Index count, std::uint8_t* out, const float* in, const BlockImportance* importance) {
  constexpr GgufLayout layout = Format<Type>::layout;
  for (Index k = 0; k < count; k += lanes) {
    BlockAccess<Type> blocks(out + k * layout.bytes, in + k * layout.size,
                             importance != nullptr ? importance + k : nullptr);
    if constexpr (layout.subs() == 1) prefetch_lines<lanes * layout.size * 4>(in + k * layout.size, 2048);
    Format<Type>::encode(blocks);
    blocks.finish();
  }
}

}  // namespace gguf

template <DataType Type>
constexpr GgufEncodeLoop gguf_encode_loop_of(Tag) {
  return &gguf::encode_loop<Type>;
}
