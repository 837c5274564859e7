#pragma once

#include <qkern/engine/reorder/loops.hpp>
#include <qkern/formats/loops.hpp>
#include <qkern/kernels/resize/recipe.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// What a row is sampled from. Its loops make any number of pixels from `widest_lanes` up, and read `sampled_bytes` at
/// each offset.
struct SampledRows {
  const std::byte* upper;
  const std::byte* lower;
  std::int32_t upper_weight;
  std::int32_t lower_weight;
  const std::int32_t* offsets;  // For each output pixel, the bytes before its first source pixel.
  const std::int32_t* weights;  // For each output pixel, those of its two source pixels, as 16-bit halves.
  Index ahead;                  // From these rows to those that will be read next, if that is known.
  Index row_bytes;              // No load may reach beyond them.
};
using SampleLoop = void (*)(Index n, std::byte* out, const SampledRows& from);
inline constexpr Index sampled_bytes = 8;

/// How weights lie in 32-bit words.
enum class WeightFormat : std::uint8_t {
  Short,  // Two taps share a word.
  Long,   // Two taps share two words: one of their last `low_weight_bits`, and one of the rest.
  Real,   // A tap is an f32.
};
inline constexpr int low_weight_bits = 8;

/// Sums `n` bytes of each of some rows: any number from one vector up. Codes take the rows in pairs.
using RowFilterLoop = void (*)(Index n, std::byte* out, const std::byte* const* rows, Index count,
                               const std::int32_t* weights, int bits);

// To change the width, as many rows as a vector has lanes are transposed, so that each has a lane. A weight is then
// the same for a whole vector. The transposed pixels lie in *sheaves*, with a vector for each channel. A sheaf of
// floats is one pixel. A sheaf of codes is two, in the halves of each lane.

/// Transposes `n` elements of each channel, from rows that lie `pitch` apart. They fill whole `plane_width`s, and it
/// may read up to `overread_bytes` after them.
using SpreadLoop = void (*)(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch);
inline constexpr Index overread_bytes = 4;

/// The sheaves that an output pixel weights.
struct SheafRange {
  std::int32_t first;
  std::int32_t count;
};

/// Some output pixels of each of the rows. Up to `lanes` more are written after them.
struct ColumnJob {
  const std::int32_t* sheaves;
  Index first_sheaf;  // The one at `sheaves`.
  const SheafRange* ranges;
  const std::int32_t* weights;
  Index words_per_pixel;
  Index channels;
  int bits;
  MatrixRows<std::byte> out;  // Its count is that of the pixels.
  // What will be transposed next, to be fetched meanwhile.
  const std::byte* rows;
  Index pitch;
  Index next_offset;
  Index bytes_per_pixel;  // Of each row, for each pixel that is made.
};
using ColumnFilterLoop = void (*)(const ColumnJob& job);

struct FilterLoops {
  Index lanes;
  Index plane_width;
  WeightFormat format;
  SpreadLoop spread;
  ColumnFilterLoop filter_columns;
  RowFilterLoop filter_rows;
  SpreadLoop spread_spaced = nullptr;  // For pixels of 3 bytes that lie 4 apart, if the target has such a loop.
};

/// Changes a multiple of `chunk` elements.
using ElementLoop = void (*)(Index n, std::byte* out, const std::byte* in);

/// The loops that go before a filter, and after it.
struct ElementLoops {
  ElementLoop before;
  ElementLoop after;
};

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/resize/loops.inl"
#include <qkern/simd/for_each_target.inl>
