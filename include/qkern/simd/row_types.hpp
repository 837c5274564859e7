// The boundary between the kernels and the SIMD targets. No vector crosses it.
//
// A row is a flat loop over dense memory. Unless it says otherwise, its length is a multiple of `block`: the kernels
// run what is left over through a copy on the stack, so tails get the same maths and nothing is read past an end.
//
// This header also includes all that the ops and rows need, since they are compiled under target pragmas, where a
// standard header must not be.
#pragma once

#include <qkern/codec/codec.hpp>
#include <qkern/core/context.hpp>
#include <qkern/simd/signatures/arithmetic.hpp>
#include <qkern/simd/signatures/camera.hpp>
#include <qkern/simd/signatures/normalization.hpp>
#include <qkern/simd/signatures/reorder.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// Four of the widest target's float vectors.
inline constexpr Index block = 32;

/// A row in two forms, which differ in how they read their parameter arrays.
template <class Row>
struct RowPair {
  Row uniform = nullptr;  // One value serves the whole row.
  Row varying = nullptr;  // One value per element.

  [[nodiscard]] constexpr Row pick(bool is_varying) const { return is_varying ? varying : uniform; }
};

inline constexpr Index cache_line = 64;

/// The rows that pack and unpack take a multiple of this many codes.
inline constexpr Index packing_block = 4 * block;

struct PackingRows {
  void (*unpack)(Index n, std::byte* codes, const std::byte* packed, bool is_signed) = nullptr;
  void (*pack)(Index n, std::byte* packed, const std::byte* codes) = nullptr;
};

/// Holds whole periods of the common numbers of channels, three among them.
inline constexpr Index cycle_length = 24 * block;

/// The smallest block size in common use for quantization. The others are its multiples.
inline constexpr Index group_length = 16;

/// How a codec's scales and zero points follow the elements.
enum class Spacing : std::uint8_t {
  Uniform,     // One value for all.
  PerGroup,    // One for each `group_length` elements.
  PerElement,  // One for each.
  Cyclic,      // `cycle_length` values, over and over.
};

/// A codec's row for each spacing. One that takes no scale has the first alone, and only some have the last.
template <class Row>
struct CodecRows {
  Row uniform = nullptr;
  Row per_group = nullptr;
  Row per_element = nullptr;
  Row cyclic = nullptr;
  PackingRows packing{};  // They come with the codec, so that only a packed one compiles them.

  [[nodiscard]] constexpr Row pick(Spacing spacing) const {
    if (spacing == Spacing::Uniform) return uniform;
    return spacing == Spacing::PerGroup ? per_group : spacing == Spacing::PerElement ? per_element : cyclic;
  }
};

/// Where a row's f32 side lies. In memory, a row reads ahead, or streams: `finish_streams` must then follow.
enum class Traffic : std::uint8_t { Cached, Memory };

using DecodeRow = void (*)(Index n, float* out, const std::byte* in, const float* scales,
                           const std::int32_t* zero_points, Traffic traffic);
/// `out` must not overlap `in`, unless its elements are as wide.
using EncodeRow = void (*)(Index n, std::byte* out, const float* in, const float* scales,
                           const std::int32_t* zero_points, Rounding rule, Traffic traffic);

/// Measures values in steps of 16-bit scales, which come widened. The flags say what `Scaling` does with them.
using HalfStepsRow = void (*)(Index n, float* out, const float* in, const float* scales, Spacing spacing,
                              bool multiplies, bool rounds_product);

/// `saturate(round(slope * code + intercept))`, from 8 bits to 8 bits.
struct Line {
  float slope;
  float intercept;
};
using LineRow = void (*)(Index n, std::byte* out, const std::byte* in, Line line);

/// `table[byte]`, with 256 entries.
using LookupRow = void (*)(Index n, std::byte* out, const std::byte* in, const std::byte* table);

/// A line in integers, for unsigned codes: `saturate((((code * multiplier) >> 8) + offset) * reducer >> 16)`.
struct FixedLine {
  std::uint16_t multiplier;
  std::int16_t offset;  // The sum also fits 16 signed bits.
  std::int16_t reducer;
};

/// The plane that one channel of unsigned pixels goes to. Of four channels, any may be dropped with a null.
struct PlaneLine {
  std::byte* out = nullptr;
  FixedLine line{};
};
using PlaneLines = std::array<PlaneLine, 4>;  // By channel.

/// Takes any length from `block` up.
using PixelLinesRow = void (*)(Index n, const std::byte* pixels, const PlaneLines& planes);

/// Whether a codec is a built-in format with nothing overridden, so that the format's rows give its bytes.
template <class C>
concept KeepsFormat = requires {
  requires std::is_same_v<std::integral_constant<decltype(&C::encode), &C::encode>,
                          std::integral_constant<decltype(&C::Format::encode), &C::Format::encode>>;
  requires std::is_same_v<std::integral_constant<decltype(&C::decode), &C::decode>,
                          std::integral_constant<decltype(&C::Format::decode), &C::Format::decode>>;
};

/// Whether a codec has rows. Any other runs its scalar functions on every target.
template <class C>
concept HasRows = KeepsFormat<C> && (!C::quantized || sizeof(typename C::Storage) < 4 ||
                                     std::is_same_v<typename C::Format, AffineCodec<std::int32_t>>);

}  // namespace qkern::inline QKERN_ISA::detail
