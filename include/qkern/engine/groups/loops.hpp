// The loops that the normalizations and softmax share. They read and write nothing beyond their runs.
#pragma once

#include <qkern/simd/ops.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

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

/// Every target keeps at least 16 sums of this many elements, so none adds more than about 64 terms in a row.
inline constexpr Index summed_length = 1024;

/// Along groups it sets the totals, and its runs are at least a vector long. Across groups it adds to them.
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

/// Lets an `OverlappedLoop` go from one whole group to the next by itself. Each array holds one value, which the
/// loop's `NormConstants` read.
struct Relay {
  float* pivot;
  float* factor;
  float* shift;
  Divisor divisor;
};

/// A `NormalizeLoop` along groups, and a `ReduceLoop` with pivots of 0 on the same runs at `next`. Together they keep
/// loads and stores in flight at once, as a copy does. No bit of a total differs. Returns how many runs it wrote.
///
/// With a relay, `next` is the second run, so each run is still in L1 when it is written. The loop then stops early if
/// the group that it has just summed needs a new pivot or f64, and leaves only that group's totals.
using OverlappedLoop = Index (*)(Runs runs, float* out, const float* in, const NormConstants& constants, Totals totals,
                                 const float* next, const Relay* relay);
inline constexpr Index least_overlapped_run = 64;

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/groups/reduce.inl"
#include <qkern/simd/for_each_target.inl>
#define QKERN_LOOPS "qkern/engine/groups/normalize.inl"
#include <qkern/simd/for_each_target.inl>
