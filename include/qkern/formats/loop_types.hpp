// The loops that decode, encode and pack, as their callers see them.
#pragma once

#include <qkern/core/code_range.hpp>
#include <qkern/formats/codecs.hpp>
#include <qkern/formats/split_reciprocal.hpp>
#include <qkern/simd/loop_types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace qkern::detail_abi {

/// They take codes that fill a multiple of `chunk` bytes. `pack` may write over its codes, from their start.
struct PackingLoops {
  void (*unpack)(Index n, std::byte* codes, const std::byte* packed, bool is_signed) = nullptr;
  void (*pack)(Index n, std::byte* packed, const std::byte* codes) = nullptr;
};

/// How a codec's scales and zero points follow the elements.
enum class Spacing : std::uint8_t {
  Uniform,     // One value for all.
  PerBundle,   // One for each `bundle_length` elements.
  PerElement,  // One for each.
  Cyclic,      // `cycle_length` values, over and over.
  Any,         // For a template: one of the first three, as an argument says.
};

/// Some encoders have this form of their uniform loop, for a moderate scale and less than `brief_length`. All of its
/// arguments fit in registers.
using BriefLoop = void (*)(Index n, std::byte* out, const float* in, const float* scale, const std::int32_t* zero_point,
                           Rounding rule);

/// Some decoders can go straight on to 8-bit codes, by division with ties to even. It returns false if the codes
/// may be wrong, as they are for NaN and for values far out of range. The input is then still needed.
using DirectLoop = bool (*)(Index n, std::byte* out, const std::byte* in, const SplitReciprocal& split,
                            std::int32_t zero_point);

/// A codec's loop for each spacing. One that takes no scale has the first alone, and only some have the last.
template <class Loop>
struct CodecLoops {
  Loop uniform = nullptr;
  Loop per_bundle = nullptr;
  Loop per_element = nullptr;
  Loop cyclic = nullptr;
  BriefLoop brief = nullptr;
  DirectLoop to_signed = nullptr;
  DirectLoop to_unsigned = nullptr;
  PackingLoops packing{};    // They come with the codec, so that only a packed one compiles them.
  CodeRange codes{0, 0};     // The integer codes that an encoder clamps to.
  bool can_multiply = true;  // Whether they are exact for `Scaling::Reciprocal`.

  QKERN_ISA_TAG [[nodiscard]] constexpr Loop pick(Spacing spacing) const {
    if (spacing == Spacing::Uniform) return uniform;
    return spacing == Spacing::PerBundle ? per_bundle : spacing == Spacing::PerElement ? per_element : cyclic;
  }
};

/// A codec's loops for each `Target`, by its number. They are null for a target that has none.
template <class Loop>
struct LoopsByTarget {
  const CodecLoops<Loop>* of[static_cast<int>(Target::Emulated) + 1];  // NOLINT(modernize-avoid-c-arrays)

  QKERN_ISA_TAG [[nodiscard]] constexpr const CodecLoops<Loop>* on(Target target) const {
    return of[static_cast<int>(target)];
  }
};

using DecodeLoop = void (*)(Index n, float* out, const std::byte* in, const float* scales,
                            const std::int32_t* zero_points, Traffic traffic, Spacing spacing);
/// `out` must not overlap `in`, unless its elements are as wide.
using EncodeLoop = void (*)(Index n, std::byte* out, const float* in, const float* scales,
                            const std::int32_t* zero_points, Rounding rule, Traffic traffic);

using DecodeBlocks = void (*)(Index count, float* out, const std::uint8_t* in, Target target, Traffic traffic);

/// `importance` is null, or has an entry for each block. On a SIMD target, all three arrays must have room for a
/// multiple of `widest_lanes` blocks, and the spare ones may be encoded too.
using EncodeBlocks = void (*)(Index count, std::uint8_t* out, const float* in, const BlockImportance* importance,
                              Target target);

struct BlockEncoding {
  EncodeBlocks encode = nullptr;
  ImportanceUse importance = ImportanceUse::Ignored;
  bool searches = false;  // Whether it tries many scales even without an importance, which repays threads sooner.
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

/// Below this length, choosing among an encoder's ways costs more than it saves.
inline constexpr Index brief_length = 256;

/// Holds whole periods of the common numbers of channels, three among them.
inline constexpr Index cycle_length = 768;

/// A *bundle* is the smallest block in common use for quantization. The others are several bundles.
inline constexpr Index bundle_length = 16;

using WidenScalesLoop = void (*)(Index n, float* out, const std::uint16_t* in, DataType scale_type);

/// What `Scaling` does with 16-bit scales.
struct HalfScaling {
  DataType scale_type;
  Spacing spacing;
  bool multiplies;
  bool rounds_product;
};

/// Measures values in steps of such scales, which come widened.
using HalfStepsLoop = void (*)(Index n, float* out, const float* in, const float* scales, const HalfScaling& how);

/// Whether a codec is a built-in format with nothing overridden, so that the format's loops give its bytes.
template <class C>
concept KeepsFormat = requires {
  requires std::is_same_v<std::integral_constant<decltype(&C::encode), &C::encode>,
                          std::integral_constant<decltype(&C::Format::encode), &C::Format::encode>>;
  requires std::is_same_v<std::integral_constant<decltype(&C::decode), &C::decode>,
                          std::integral_constant<decltype(&C::Format::decode), &C::Format::decode>>;
};

/// Whether the loops of `BuiltIn` serve the codec `C`. Integer codes may have a narrower range, to which a pass after
/// the loop clamps them.
template <class C, class BuiltIn>
constexpr bool shares_loops() {
  if constexpr (!KeepsFormat<C> || bits_of_codec<C> != bits_of_codec<BuiltIn>) {
    return false;
  } else if constexpr (C::quantized && BuiltIn::quantized) {
    if constexpr (bits_of_codec<C> < 8)
      return BuiltIn::lowest <= C::lowest && C::highest <= BuiltIn::highest && (C::lowest < 0) == (BuiltIn::lowest < 0);
    return std::is_signed_v<typename C::Storage> == std::is_signed_v<typename BuiltIn::Storage>;
  } else {
    return std::is_same_v<typename C::Format, typename BuiltIn::Format>;
  }
}

/// The built-in type whose loops serve a user's codec, or else `User0`.
template <class C>
inline constexpr DataType twin_of = [] {
  DataType twin = DataType::User0;
  for_each_data_type([&]<DataType Type>() {
    if (twin == DataType::User0 && shares_loops<C, Codec<Type>>()) twin = Type;
  });
  return twin;
}();

/// Whether a codec has loops. Any other runs its scalar functions on every target.
template <class C>
concept HasLoops = twin_of<C> != DataType::User0;

}  // namespace qkern::inline QKERN_ISA::detail
