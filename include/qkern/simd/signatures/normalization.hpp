// The loops of the normalizations and softmax. All but standardize's take any length, and read and write nothing
// beyond.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/float_bits.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// `(x - mean) / stddev`
using StandardizeLoop = void (*)(Index n, float* out, const float* in, const float* means, const float* stddevs);

/// `count` stretches of `length` elements, end to end. A loop *along* groups takes each run for part of one group, and
/// has one total or constant per run. A loop *across* groups has one per element of a run, for all the runs.
struct Runs {
  Index count;
  Index length;

  [[nodiscard]] constexpr Index size() const { return count * length; }
};

/// What a reduction finds. An array of `Totals` that is not named here is not used.
enum class Reduction : std::uint8_t {
  Moments,     // `linear` sums `x - pivot`, and `squares` its square.
  Squares,     // `squares` sums `x^2`.
  Magnitudes,  // `linear` sums `|x|`.
  Maximum,     // `linear` is the largest `x`, or anything if one is NaN.
};

struct Totals {
  float* linear;
  float* squares;
};

constexpr bool has_linear(Reduction kind) { return kind != Reduction::Squares; }
constexpr bool has_squares(Reduction kind) { return kind == Reduction::Moments || kind == Reduction::Squares; }

/// The `linear` total of no elements.
constexpr float reduction_identity(Reduction kind) { return kind == Reduction::Maximum ? -infinity : 0.0f; }

/// Along groups it sets the totals, and across groups it adds to them.
using ReduceLoop = void (*)(Runs runs, Totals totals, const float* in, const float* pivots);

/// Moves the pivot of each of `n` groups to its mean, if that is more than a standard deviation away. Returns whether
/// it moved any.
using RecentreLoop = bool (*)(Index n, float* pivots, Totals totals, float inverse_size);

/// A group's divisor is `max(sum * scale + epsilon, floor)`, or the square root of that for a sum of squares.
struct Divisor {
  float scale = 1;
  float epsilon = 0;
  float floor = 0;
  float least = 0;  // Up to this value before the root, terms that underflowed could matter.
};

/// For each of `n` groups, the reciprocal of the divisor, or NaN if f32 is not enough. Returns whether it is for all.
/// `Reduction::Moments` also gives the shift that takes `(x - pivot) * factor` to a mean of 0.
using FactorLoop = bool (*)(Index n, float* factors, float* shifts, Totals totals, const float* pivots,
                            Divisor divisor);

/// Gamma or beta. Each run has one value, or in a varying loop one per element.
struct RunValues {
  const float* first;
  Index stride;  // From one run's to the next's.
};

enum class Formula : std::uint8_t {
  Scaled,    // `x * factor`
  Weighted,  // `x * factor * gamma`
  Centred,   // `((x - pivot) * factor + shift) * gamma + beta`
};

struct NormConstants {
  const float* pivots;
  const float* factors;
  const float* shifts;
  Index stride;  // Of those three: 1, or 0 if all the runs share them.
  RunValues gamma;
  RunValues beta;
};

using NormalizeLoop = void (*)(Runs runs, float* out, const float* in, const NormConstants& constants);

/// A `NormalizeLoop` along groups, and a `ReduceLoop` with pivots of 0 on the same runs at `next`. Together they keep
/// loads and stores in flight at once, as a copy does. From `least_overlapped_run` up, no bit of a total differs.
using OverlappedLoop = void (*)(Runs runs, float* out, const float* in, const NormConstants& constants, Totals totals,
                                const float* next);
inline constexpr Index least_overlapped_run = 64;

/// A constant, at least 1, times `2^((x - maximum) * rate)`. It sums them as a `ReduceLoop` would.
using WeightLoop = void (*)(Runs runs, float* out, float* sums, const float* in, const float* maxima, float rate);

/// Stores `x^2`, or adds it. The runs of `out` start `stride` apart.
using SquareLoop = void (*)(Runs runs, float* out, Index stride, const float* in);

/// Where an element's window lies in an array of squares. Rows may read a chunk beyond the last window.
struct Window {
  const float* first;  // The first tap of the first element.
  Index taps;
  Index stride;     // From one tap to the next.
  Index pitch = 0;  // From one run to the next.
  // A masked loop takes one run, and leaves out the taps that lie beyond either end of the window's axis.
  const std::int32_t* coordinates = nullptr;  // Of each element, along that axis.
  std::int32_t extent = 0;
  std::int32_t before = 0;  // How many taps come before the element's own.
};

/// `x / (bias + coefficient * the window's sum)^beta`
struct Response {
  double coefficient;
  double bias;
  float beta;
};

/// It has time to prefetch the input that lies `ahead` elements further on.
using ResponseLoop = void (*)(Runs runs, float* out, const float* in, const Window& window, const Response& response,
                              Index ahead);

}  // namespace qkern::inline QKERN_ISA::detail
