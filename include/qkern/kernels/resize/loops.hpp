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

/// How weights lie in 32-bit words. A weight in fixed point that is too wide for its share of a word is cut into
/// *parts*, each worth `1 << part_bits` of the one before. Of parts that are signed bytes the last is negated, since
/// it may need to be 128.
struct WeightFormat {
  int taps = 1;  // That share a word.
  int parts = 1;
  bool is_real = false;
};
inline constexpr int part_bits = 8;

inline constexpr Index weighed_at_once = widest_lanes / 2;

/// Some output indices. Each has weights from its start on, of which all but those from its first to its end are 0.
struct WeighedGroup {
  Tile<double, weighed_at_once> starts;
  Tile<double, weighed_at_once> firsts;
  Tile<double, weighed_at_once> ends;
  Tile<double, weighed_at_once> centres;
};

/// Writes `count` weights for each index, which are right if it `is_plain`. The indices take turns.
using WeighLoop = void (*)(const PlainCurve& curve, const WeighedGroup& group, Index count, double* weights);

/// Sums `n` bytes of each of some rows: any number from one vector up. It takes as many rows at once as share a word.
using RowFilterLoop = void (*)(Index n, std::byte* out, const std::byte* const* rows, Index count,
                               const std::int32_t* weights, int bits);

// To change the width, as many rows as a vector has lanes are transposed, so that each has a lane. A weight is then
// the same for a whole vector. The transposed pixels lie in *sheaves*, with a vector for each channel. A sheaf of
// floats is one pixel. A sheaf of codes is as many as share a word of weights.

/// Transposes `n` elements of each channel, from rows that lie `pitch` apart. They fill whole `plane_width`s, and it
/// may read up to `overread_bytes` after them.
using SpreadLoop = void (*)(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch);
inline constexpr Index overread_bytes = 16;

/// The source indices that an output index weights.
struct TapRange {
  std::int32_t first;
  std::int32_t count;
};

/// Some output pixels of each of the rows. Up to `lanes` more are written after them.
struct ColumnJob {
  const std::int32_t* sheaves;
  const TapRange* ranges;  // Each starts a sheaf, and the first starts that at `sheaves`.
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
  WeighLoop weigh;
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
