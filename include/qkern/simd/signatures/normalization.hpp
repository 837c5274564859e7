#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/float_bits.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// `(x - mean) / stddev`
using StandardizeRow = void (*)(Index n, float* out, const float* in, const float* means, const float* stddevs);

/// What a reduction finds. A part of `Totals` that is not named here means nothing.
enum class Reduction : std::uint8_t {
  Moments,     // `linear` sums `x - pivot`, and `squares` its square.
  Squares,     // `squares` sums `x^2`.
  Magnitudes,  // `linear` sums `|x|`.
  Maximum,     // `linear` is the largest `x`, or anything if one is NaN.
};

struct Totals {
  double linear;
  double squares;
};

constexpr bool has_linear(Reduction kind) { return kind != Reduction::Squares; }
constexpr bool has_squares(Reduction kind) { return kind == Reduction::Moments || kind == Reduction::Squares; }

/// The `linear` total of no elements.
constexpr float reduction_identity(Reduction kind) { return kind == Reduction::Maximum ? -infinity : 0.0f; }

/// The `linear` total of two parts.
template <Reduction Kind, class Real>
QKERN_INLINE Real combined(Real a, Real b) {
  if constexpr (Kind == Reduction::Maximum) return a > b ? a : b;
  return a + b;
}

struct ReductionRows {
  /// Reduces the whole row.
  Totals (*along)(Index n, const float* in, float pivot);
  /// Takes each element into a total of its own.
  void (*across)(Index n, float* linear, float* squares, const float* in, const float* pivots);
};

/// `((x - pivot) * factor + shift) * gamma + beta`
using NormalizeRow = void (*)(Index n, float* out, const float* in, const float* pivots, const float* factors,
                              const float* shifts, const float* gammas, const float* betas);

/// `x * factor * gamma`
using ScaleRow = void (*)(Index n, float* out, const float* in, const float* factors, const float* gammas);

/// `2^((x - maximum) * rate)`. A row along a group returns their sum.
using WeightRow = double (*)(Index n, float* out, const float* in, const float* maxima, float rate);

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

}  // namespace qkern::inline QKERN_ISA::detail
