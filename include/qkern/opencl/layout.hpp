// What the host tells a kernel. The declarations are both C++ and OpenCL C, and every member is a 32-bit word.
//
// A kernel computes `out[i, j, ...] = transforms(in[map(i), map(j), ...])`. It follows an output's coordinates
// backwards through the transforms to find its source, and then takes that element forwards through them.
#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::ocl {

using uint = std::uint32_t;

#define QKERN_IN_BOTH_LANGUAGES(...) \
  __VA_ARGS__                        \
  inline constexpr const char* layout_source = #__VA_ARGS__ "\n";

// clang-format off
// NOLINTBEGIN(modernize-*,performance-enum-size): this is C.
QKERN_IN_BOTH_LANGUAGES(
  enum { MostAxes = 8, MostTransforms = 40, NoAxis = -1, EveryAxis = -2, NoTable = -1 };

  enum { Single, Half, Brain, Integer, Flag, Mini, PowerOfTwo };  // Families of types.
  enum { Ieee, TopNan, UnsignedZero };                            // As `Specials`.
  enum { Constant, Reflect, Symmetric, Edge, Wrap };              // As `PadMode`.
  enum { Once, TwiceAway, TwiceUp };                              // As `FixedRounding`.

  // Actions, each with the words that its table holds per channel.
  enum {
    DoDecode,       // Scale and zero point.
    DoStandardize,  // Mean and standard deviation.
    DoEncode,       // Scale or its reciprocal, zero point, and whether it is the reciprocal.
    DoRescale,      // Offset (low and high), multiplier, shift, zero point, lowest and highest.
    DoFill,         // The element for whatever the borders since the last fill put outside.
    DoBorder,       // Cropped, kept and before, as in `PadAxis`, once. It maps the coordinate along its axis.
    DoSelect        // The source's coordinate.
  };

  typedef struct {
    uint family, bytes;
    int lowest, highest;  // Codes.
    uint mantissa_bits, bias, specials;
  } Format;

  typedef struct {
    uint action;
    int axis;   // The one that its table follows.
    uint rule;  // Whether ties go away, the carry of a power of two, a fixed rounding or a pad's mode.
    uint multiplies, saturates;
    uint scale_family, rounds_product;  // As `Scaling` says.
    Format format;
  } ChainTransform;

  // All that a specialized program is compiled for. It holds no extent and no scale.
  typedef struct {
    int rank, transform_count;
    int split;       // How many transforms come before a normalization.
    int near_axis;   // Along which the input's elements lie closest. The output's do along the last.
    uint in_adjoins, out_adjoins;  // Whether the stride along each of those is 1.
    uint in_quads, out_quads;      // Whether the extent is a multiple of 4.
    uint in_bytes, out_bytes;
    ChainTransform transforms[MostTransforms];
  } Form;

  // `n / value` is `(mul_hi(n, multiplier) + n) >> shift`, below 2^31.
  typedef struct { uint value, multiplier, shift; } Divisor;

  // Before the words of a transform that follows `EveryAxis`, there is one of these for each of `MostAxes`.
  typedef struct { Divisor size; uint stride; } Blocks;

  // `fraction * 2^exponent`, where the fraction is from 1 to 2, or else zero or not finite with an extreme exponent.
  typedef struct { float fraction; int exponent; } Wide;
  enum { ExtremeExponent = 4096 };

  typedef struct {
    Divisor extent;  // In tiles, along the two axes that are tiled.
    uint in_stride, out_stride;
  } ChainAxis;

  // Rows lie along the near axis, and columns along the last.
  typedef struct {
    Divisor rows, columns;
    uint all_rows, all_columns;
  } Tiling;

  typedef struct {
    uint count, size;
    Divisor stride;       // Between members.
    uint lanes, spacing;  // So many work items share a group, and their local ids are so far apart.
    uint is_centred, is_floored, keeps_statistics;
    uint is_bypassed;  // Values pass unchanged, so that a known-answer test can compare the transforms' bytes.
    int gamma, beta;   // Tables.
    Wide epsilon;
  } GroupSet;

  typedef struct {
    Divisor stride, extent;
    int before, after;
  } WindowSpan;

  typedef struct {
    WindowSpan outer, inner;
    Wide coefficient, bias;
    float beta;
  } Window;

  typedef struct {
    Form form;
    uint count;  // Of the output's elements.
    ChainAxis axes[MostAxes];
    int tables[MostTransforms];  // Where each transform's words start.
    Tiling tiling;
    GroupSet groups;
    Window window;
  } Arguments;
)
// NOLINTEND(modernize-*,performance-enum-size)
// clang-format on

#undef QKERN_IN_BOTH_LANGUAGES

/// How work items cover the output. Each is one kernel of the source.
enum class Traversal : std::uint8_t { Rows, Tiles, Groups, Windows };

/// Kernels count in 32 bits, with room for a tile's overhang and a reflection's period.
inline constexpr std::int64_t most_elements = (std::int64_t{1} << 30) - 1;

}  // namespace qkern::inline QKERN_ISA::detail::ocl
