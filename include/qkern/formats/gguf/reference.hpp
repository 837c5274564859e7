// The reference of the GGUF formats: their own code, on ops that have one lane and are plain C++.
#pragma once

#include <qkern/core/rounding.hpp>
#include <qkern/formats/float/codec.hpp>
#include <qkern/formats/gguf/layout.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail::one_lane {

using F32 = float;
using I32 = std::int32_t;
using Mask = bool;

template <class T, int Count>
struct Vectors {
  T items[std::size_t{Count}];  // NOLINT(modernize-avoid-c-arrays): as in simd/ops/vectors.inl.

  T& operator[](int i) { return items[i]; }
  const T& operator[](int i) const { return items[i]; }
};

template <class T>
constexpr auto splat(T value) {
  return std::conditional_t<std::is_integral_v<T>, I32, F32>{value};
}
template <class T>
constexpr T select(bool mask, T yes, T no) {
  return mask ? yes : no;
}
template <class T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
constexpr T max(T a, T b) {
  return a > b ? a : b;
}
template <class T>
constexpr bool less(T a, T b) {
  return a < b;
}
template <class T>
constexpr bool equal(T a, T b) {
  return a == b;
}
template <int Bits>
constexpr I32 shift_left(I32 x) {
  return x << Bits;
}
template <int Bits>
constexpr I32 shift_right(I32 x) {
  return x >> Bits;
}

constexpr I32 shift_right_by(I32 x, int bits) { return x >> bits; }
constexpr bool both(bool a, bool b) { return a && b; }
constexpr bool all(bool mask) { return mask; }
constexpr I32 splat_bits(std::uint32_t bits) { return static_cast<I32>(bits); }
constexpr I32 as_bits(F32 x) { return QKERN_BIT_CAST(I32, x); }
constexpr F32 as_float(I32 x) { return QKERN_BIT_CAST(F32, x); }
constexpr F32 to_float(I32 x) { return static_cast<F32>(x); }
constexpr I32 truncate(F32 x) { return static_cast<I32>(x); }
constexpr F32 divide(F32 a, F32 b) { return a / b; }
constexpr F32 multiply_add(F32 a, F32 b, F32 c) { return a * b + c; }
inline F32 square_root(F32 x) { return QKERN_SQUARE_ROOT(x); }
inline I32 round_away(F32 x) { return round_to<I32>(x, Ties::AwayFromZero); }
constexpr F32 round_within(F32 x, F32 lowest, F32 highest) {
  return min(max(to_float(round_to<I32>(x, Ties::ToEven)), lowest), highest);
}
constexpr I32 look_up_lanes(const std::int8_t* table, I32 index) { return table[index]; }

namespace gguf {

#include <qkern/formats/gguf/formats.inl>

/// One block that is being read or written.
template <DataType Type, class Byte>
class BlockAccess {
 public:
  static constexpr DataType type = Type;
  static constexpr GgufLayout layout = Format<Type>::layout;

  explicit BlockAccess(Byte* block, const float* values = nullptr, const BlockImportance* importance = nullptr)
      : block_(block), values_(values), importance_(importance) {}

  /// Some of the weights to encode.
  void load(int first, int n, Real* x) const {
    for (int i = 0; i < n; ++i) x[i] = values_[first + i];
  }

  [[nodiscard]] bool has_importance() const { return importance_ != nullptr; }
  [[nodiscard]] Real row_mean_square() const { return importance_->row_mean_square; }
  void load_importance(int first, int n, Real* importance) const {
    for (int i = 0; i < n; ++i) importance[i] = importance_->columns[first + i];
  }

  [[nodiscard]] I32 byte(int offset) const { return block_[offset]; }
  [[nodiscard]] QKERN_INLINE Real half(int offset) const {
    return detail_formats::Float16::decode(static_cast<std::uint16_t>(byte(offset) | byte(offset + 1) << 8));
  }

  /// Takes the low 8 bits.
  void put_byte(int offset, I32 bits) { block_[offset] = static_cast<std::uint8_t>(bits); }
  void put_half(int offset, Real x) {
    const std::uint16_t bits = detail_formats::Float16::encode(with_one_nan(x).value);
    put_byte(offset, bits);
    put_byte(offset + 1, bits >> 8);
  }

  /// `code_at(i)` gives each code of one sub-block. The block must have started as zeros.
  template <class CodeAt>
  void put_codes(int sub, const CodeAt& code_at) {
    for (int i = 0; i < layout.sub_size; ++i) {
      const I32 code = code_at(i);
      add_bits(layout.low, sub * layout.sub_size + i, code);
      if constexpr (layout.high.bits > 0) add_bits(layout.high, sub * layout.sub_size + i, code >> layout.low.bits);
    }
  }

 private:
  void add_bits(const BitField& field, int element, I32 bits) {
    const FieldPlace place = field.place_of(element);
    put_byte(place.byte, byte(place.byte) | (bits & field.mask()) << place.bit);
  }

  Byte* block_;
  const float* values_;
  const BlockImportance* importance_;
};

template <DataType Type>
void decode_scalings(Index count, float* out, const std::uint8_t* blocks) {
  constexpr GgufLayout layout = Format<Type>::layout;
  for (Index k = 0; k < count; ++k, blocks += layout.bytes) {
    Vectors<Scaling, layout.subs()> scalings;
    Format<Type>::decode_scalings(BlockAccess<Type, const std::uint8_t>(blocks), scalings.items);
    QKERN_UNROLL
    for (const Scaling& scaling : scalings.items) {
      *out++ = scaling.step.value;
      *out++ = scaling.offset.value;
    }
  }
}

}  // namespace gguf
}  // namespace qkern::inline QKERN_ISA::detail::one_lane

namespace qkern::inline QKERN_ISA::detail {

template <DataType Type>
inline constexpr GgufLayout gguf_layout = one_lane::gguf::Format<Type>::layout;

template <DataType Type>
void encode_gguf_block(const float* values, std::uint8_t* block, const BlockImportance* importance) {
  std::memset(block, 0, gguf_layout<Type>.bytes);
  one_lane::gguf::BlockAccess<Type, std::uint8_t> access(block, values, importance);
  one_lane::gguf::Format<Type>::encode(access);
}

/// All that reading a format takes.
struct GgufDecoding {
  /// Gives the step and then the offset of each sub-block of `count` blocks.
  using DecodeScalings = void (*)(Index count, float* scalings, const std::uint8_t* blocks);

  constexpr GgufDecoding(const GgufLayout& of, DecodeScalings scalings) : layout(of), decode_scalings(scalings) {
    for (int first = 0; first < layout.size; first += 16) {
      low_places[first / 16] = layout.low.place_of(first);
      if (layout.high.bits > 0) high_places[first / 16] = layout.high.place_of(first);
    }
  }

  /// Decodes `n` elements of one block, from `first` on.
  QKERN_NOINLINE void decode(const std::uint8_t* block, int first, int n, float* values) const {
    one_lane::Vectors<float, 2 * most_subs> scalings;
    decode_scalings(1, scalings.items, block);
    for (int i = 0; i < n; ++i) {
      const int sub = (first + i) / layout.sub_size;
      const auto level = static_cast<float>(layout.level_in(block, first + i));
      values[i] = one_lane::gguf::with_one_nan(rounded_product(scalings[2 * sub], level) + scalings[2 * sub + 1]).value;
    }
  }

  GgufLayout layout;
  DecodeScalings decode_scalings;
  // NOLINTBEGIN(modernize-avoid-c-arrays): as in layout.hpp.
  FieldPlace low_places[max_block_size / 16]{};  // Of every 16th code, which spares the loops their divisions.
  FieldPlace high_places[max_block_size / 16]{};
  // NOLINTEND(modernize-avoid-c-arrays)
};

template <DataType Type>
inline constexpr GgufDecoding gguf_decoding{gguf_layout<Type>, &one_lane::gguf::decode_scalings<Type>};

}  // namespace qkern::inline QKERN_ISA::detail
