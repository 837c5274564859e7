// The boundary between the kernels and the SIMD targets. No vector crosses it.
//
// A loop is a flat loop over dense memory. Unless it says otherwise, its length is a multiple of `chunk`: the kernels
// run what is left over through a copy on the stack, so tails get the same maths and nothing is read past an end.
//
// This header also includes all that the ops and loops need, since they are compiled under target pragmas, where a
// standard header must not be.
#pragma once

#include <qkern/core/context.hpp>
#include <qkern/formats/codecs.hpp>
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
inline constexpr Index chunk = 32;

/// A loop in two forms, which differ in how they read their parameter arrays.
template <class Loop>
struct LoopPair {
  Loop uniform = nullptr;  // One value serves the whole loop.
  Loop varying = nullptr;  // One value per element.

  [[nodiscard]] constexpr Loop pick(bool is_varying) const { return is_varying ? varying : uniform; }
};

inline constexpr Index cache_line = 64;

/// The loops that pack and unpack take a multiple of this many codes.
inline constexpr Index packing_chunk = 4 * chunk;

struct PackingLoops {
  void (*unpack)(Index n, std::byte* codes, const std::byte* packed, bool is_signed) = nullptr;
  void (*pack)(Index n, std::byte* packed, const std::byte* codes) = nullptr;
};

/// Holds whole periods of the common numbers of channels, three among them.
inline constexpr Index cycle_length = 24 * chunk;

/// The smallest block size in common use for quantization. The others are its multiples.
inline constexpr Index group_length = 16;

/// How a codec's scales and zero points follow the elements.
enum class Spacing : std::uint8_t {
  Uniform,     // One value for all.
  PerGroup,    // One for each `group_length` elements.
  PerElement,  // One for each.
  Cyclic,      // `cycle_length` values, over and over.
};

/// A codec's loop for each spacing. One that takes no scale has the first alone, and only some have the last.
template <class Loop>
struct CodecLoops {
  Loop uniform = nullptr;
  Loop per_group = nullptr;
  Loop per_element = nullptr;
  Loop cyclic = nullptr;
  PackingLoops packing{};  // They come with the codec, so that only a packed one compiles them.

  [[nodiscard]] constexpr Loop pick(Spacing spacing) const {
    if (spacing == Spacing::Uniform) return uniform;
    return spacing == Spacing::PerGroup ? per_group : spacing == Spacing::PerElement ? per_element : cyclic;
  }
};

/// Where a loop's f32 side lies. In memory, a loop reads ahead, or streams: `finish_streams` must then follow.
enum class Traffic : std::uint8_t { Cached, Memory };

using DecodeLoop = void (*)(Index n, float* out, const std::byte* in, const float* scales,
                            const std::int32_t* zero_points, Traffic traffic);
/// `out` must not overlap `in`, unless its elements are as wide.
using EncodeLoop = void (*)(Index n, std::byte* out, const float* in, const float* scales,
                            const std::int32_t* zero_points, Rounding rule, Traffic traffic);

/// Measures values in steps of 16-bit scales, which come widened. The flags say what `Scaling` does with them.
using HalfStepsLoop = void (*)(Index n, float* out, const float* in, const float* scales, Spacing spacing,
                               bool multiplies, bool rounds_product);

/// `saturate(round(slope * code + intercept))`, from 8 bits to 8 bits.
struct Ramp {
  float slope;
  float intercept;
};
using RampLoop = void (*)(Index n, std::byte* out, const std::byte* in, Ramp ramp);

/// `table[byte]`, with 256 entries.
using LookupLoop = void (*)(Index n, std::byte* out, const std::byte* in, const std::byte* table);

/// A ramp in integers, for unsigned codes: `saturate((((code * multiplier) >> 8) + offset) * reducer >> 16)`.
struct FixedRamp {
  std::uint16_t multiplier;
  std::int16_t offset;  // The sum also fits 16 signed bits.
  std::int16_t reducer;
};

/// The plane that one channel of unsigned pixels goes to. Of four channels, any may be dropped with a null.
struct PlaneRamp {
  std::byte* out = nullptr;
  FixedRamp ramp{};
};
using PlaneRamps = std::array<PlaneRamp, 4>;  // By channel.

/// Takes any length from `chunk` up.
using PixelRampLoop = void (*)(Index n, const std::byte* pixels, const PlaneRamps& planes);

/// Whether a codec is a built-in format with nothing overridden, so that the format's loops give its bytes.
template <class C>
concept KeepsFormat = requires {
  requires std::is_same_v<std::integral_constant<decltype(&C::encode), &C::encode>,
                          std::integral_constant<decltype(&C::Format::encode), &C::Format::encode>>;
  requires std::is_same_v<std::integral_constant<decltype(&C::decode), &C::decode>,
                          std::integral_constant<decltype(&C::Format::decode), &C::Format::decode>>;
};

/// Whether a codec has loops. Any other runs its scalar functions on every target.
template <class C>
concept HasLoops = KeepsFormat<C> && (!C::quantized || sizeof(typename C::Storage) < 4 ||
                                      std::is_same_v<typename C::Format, AffineCodec<std::int32_t>>);

}  // namespace qkern::inline QKERN_ISA::detail
