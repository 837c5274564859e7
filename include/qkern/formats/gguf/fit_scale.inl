// The searches for one scale and whole-number levels, such that `level * scale` is close to each value.

/// For given levels, least squares gives the scale `along / squared`, and lowers the error by `along^2 / squared`.
struct LevelSums {
  Real along;    // The sum of weight * value * level.
  Real squared;  // The sum of weight * level^2.

  QKERN_INLINE void add(Real weight, Real x, Real level) {
    along = along + weight * x * level;
    squared = squared + weight * level * level;
  }
  [[nodiscard]] QKERN_INLINE Real scale() const { return pick(squared > 0.0f, along / squared, 0.0f); }
};

/// The best of the candidates so far.
struct BestScale {
  Real scale;
  Real gain;

  /// Returns the lanes in which the candidate is better.
  QKERN_INLINE Mask consider(const LevelSums& sums) {
    const Mask is_better = both(sums.squared > 0.0f, sums.along * sums.along > gain * sums.squared);
    scale = pick(is_better, sums.along / sums.squared, scale);
    gain = pick(is_better, scale * sums.along, gain);
    return is_better;
  }
};

/// Of the levels that are nearest to `x * inverse`.
QKERN_INLINE LevelSums sums_for(const Sample& sample, Real inverse, int lowest, int highest) {
  LevelSums sums{0.0f, 0.0f};
  for (int i = 0; i < sample.n; ++i) {
    sums.add(sample.weights[i], sample.x[i], real_of(nearest_within(inverse * sample.x[i], lowest, highest)));
  }
  return sums;
}

/// For levels from `-zero` to `zero - 1`, whose codes count from 0. It tries 19 scales that put the peak on or near
/// the lowest level.
QKERN_LAZY QKERN_NOINLINE Real fit_signed(const Sample& sample, int zero, I32* codes) {
  const Real peak = signed_peak(sample.n, sample.x);
  const auto reach = static_cast<float>(zero);
  Real inverse = -reach / peak;
  const LevelSums first = sums_for(sample, inverse, -zero, zero - 1);
  const Real first_scale = pick(is_zero(first.squared), 0.0f, first.along / first.squared);
  BestScale best{first_scale, first_scale * first.along};
  for (int tenths = -9; tenths <= 9; ++tenths) {
    if (tenths == 0) continue;
    const Real tried = -(reach + Real(0.1f) * static_cast<float>(tenths)) / peak;
    inverse = pick(best.consider(sums_for(sample, tried, -zero, zero - 1)), tried, inverse);
  }
  const Mask is_empty = size_of(peak) < negligible;
  for (int i = 0; i < sample.n; ++i) {
    codes[i] = select(is_empty, splat(0), nearest_within(inverse * sample.x[i], -zero, zero - 1) + splat(zero));
  }
  return pick(is_empty, 0.0f, best.scale);
}

/// The lowest level of an unsigned fit. A negative value, which is rare, gets a negative level that wraps in its byte.
inline constexpr int unbounded = -0x40'0000;

/// Starts from the levels that are nearest to `x * inverse`. Then it moves one level at a time to where the others'
/// scale would put it, if that lowers the error, for up to five rounds.
QKERN_LAZY QKERN_NOINLINE Real refine_levels(const Sample& sample, Real inverse, int lowest, int highest, I32* levels) {
  const bool is_unsigned = lowest == unbounded;
  const I32 kept_bits = splat(is_unsigned ? 0xff : -1);
  LevelSums sums = sums_for(sample, inverse, lowest, highest);
  for (int i = 0; i < sample.n; ++i) levels[i] = nearest_within(inverse * sample.x[i], lowest, highest) & kept_bits;

  for (int round = 0; round < 5; ++round) {
    I32 moves = splat(0);
    for (int i = 0; i < sample.n; ++i) {
      const Real x = sample.x[i];
      const Real weight = sample.weights[i];
      const Real level = real_of(levels[i]);
      const LevelSums others{sums.along - weight * x * level, sums.squared - weight * level * level};
      const I32 proposed = nearest_within(x * others.squared / others.along, lowest, highest);
      LevelSums moved = others;
      moved.add(weight, x, real_of(proposed));

      Mask is_taken = both(others.along > 0.0f, size_of(real_of(proposed) - level) > 0.0f);
      is_taken = both(is_taken, (is_unsigned ? others : moved).squared > 0.0f);
      is_taken = both(is_taken, moved.along * moved.along * sums.squared > sums.along * sums.along * moved.squared);
      levels[i] = select(is_taken, proposed & kept_bits, levels[i]);
      sums = {pick(is_taken, moved.along, sums.along), pick(is_taken, moved.squared, sums.squared)};
      moves = select(is_taken, splat(1), moves);
    }
    if (all(equal(moves, splat(0)))) break;
  }
  return sums.scale();
}

/// For codes from 0 to `highest`, as the steps of sub-blocks take. It tries nine scales, and refines the best.
QKERN_LAZY QKERN_NOINLINE Real fit_unsigned(const Sample& sample, int highest, I32* codes) {
  const Real greatest = greatest_of(sample.n, sample.x, 0.0f);
  const auto error_of = [&](Real inverse, bool wraps) {
    const Real scale = 1.0f / inverse;
    Real error = 0.0f;
    for (int i = 0; i < sample.n; ++i) {
      const I32 level = nearest(inverse * sample.x[i]);
      const Real miss = sample.x[i] - scale * real_of(wraps ? level & splat(0xff) : min(level, splat(highest)));
      error = error + sample.weights[i] * miss * miss;
    }
    return error;
  };
  const auto reach = static_cast<float>(highest);
  Real inverse = reach / greatest;
  Real least_error = error_of(inverse, true);
  for (int tenths = -4; tenths <= 4; ++tenths) {
    if (tenths == 0) continue;
    const Real tried = (Real(0.1f) * static_cast<float>(tenths) + reach) / greatest;
    const Real error = error_of(tried, false);
    inverse = pick(error < least_error, tried, inverse);
    least_error = pick(error < least_error, error, least_error);
  }
  const Real scale = refine_levels(sample, inverse, unbounded, highest, codes);
  for (int i = 0; i < sample.n; ++i) codes[i] = select(greatest < negligible, splat(0), codes[i]);
  return pick(greatest < negligible, 0.0f, scale);
}
