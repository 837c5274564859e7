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

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace qkern::detail {

/// Four of the widest target's float vectors.
inline constexpr Index block = 32;

/// A row in two forms, which differ in how they read their parameter arrays.
template <class Row>
struct RowPair {
  Row uniform = nullptr;  // One value serves the whole row.
  Row varying = nullptr;  // One value per element.

  [[nodiscard]] constexpr Row pick(bool is_varying) const { return is_varying ? varying : uniform; }
};

using DecodeRow = void (*)(Index n, float* out, const std::byte* in, const float* scales,
                           const std::int32_t* zero_points);
using EncodeRow = void (*)(Index n, std::byte* out, const float* in, const float* scales,
                           const std::int32_t* zero_points);

/// `(x - mean) / stddev`
using StandardizeRow = void (*)(Index n, float* out, const float* in, const float* means, const float* stddevs);

/// The sums of `x - pivot` and of its square.
struct Moments {
  double sum = 0;
  double squares = 0;
};
using MomentsRow = Moments (*)(Index n, const float* in, float pivot);

/// A mean in two parts, since one f32 cannot hold a large mean as finely as the deviations from it.
struct Statistics {
  float pivot = 0;
  float mean_from_pivot = 0;
  float inverse_stddev = 0;
};

/// `(x - mean) * inverse_stddev * gamma + beta`
using NormalizeRow = void (*)(Index n, float* out, const float* in, const float* gammas, const float* betas,
                              const Statistics& statistics);

/// One offset of a sliding window: the neighbour of each element of a row.
struct Tap {
  const float* values;
  std::int32_t offset;   // Along the window's axis.
  std::int32_t outside;  // The coordinate at which this neighbour first lies beyond the end of that axis.
};

/// Some taps of a window.
struct Taps {
  const Tap* taps;
  int count;
  const std::int32_t* coordinates;  // Of each element along the axis. Only masked rows read them.
  const float* earlier_sums;        // Of the window's other taps, or null.
};

/// Sums the taps' squares.
using SumSquaresRow = void (*)(Index n, float* sums, const Taps& taps);

/// `x / (bias + coefficient * sum of the taps' squares)^beta`
struct Response {
  float coefficient;
  float beta;
  float bias;
};
using ResponseRow = void (*)(Index n, float* out, const float* in, const Taps& taps, const Response& response);

/// Element j of input row i becomes element i of output row j. Each row starts at its own byte offset.
struct Transposition {
  const std::byte* in;
  const Index* in_offsets;
  Index in_rows;
  std::byte* out;
  const Index* out_offsets;
  Index out_rows;
};

/// Moves `n` pixels between interleaved channels and planes that lie `plane_bytes` apart.
using ChannelRow = void (*)(Index n, std::byte* out, const std::byte* in, Index plane_bytes);

/// The rows that reorder elements of one size. They take any length from the least one up.
struct ReorderRows {
  static constexpr Index least_channels = 2;
  static constexpr Index most_channels = 4;

  void (*transpose)(const Transposition&);
  Index least_in_rows;
  Index least_out_rows;
  std::array<ChannelRow, most_channels - least_channels + 1> split;
  std::array<ChannelRow, most_channels - least_channels + 1> merge;
  Index least_pixels;
};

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

}  // namespace qkern::detail
