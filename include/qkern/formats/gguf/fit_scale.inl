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
    const Real its_scale = sums.along / sums.squared;
    scale = pick(is_better, its_scale, scale);
    gain = pick(is_better, its_scale * sums.along, gain);
    return is_better;
  }
};

/// For levels from `-zero` to `zero - 1`, whose codes count from 0. It tries 19 scales that put the peak on or near
/// the lowest level. `codes` may be null.
QKERN_LAZY QKERN_NOINLINE Real fit_signed(const Sample& sample, int zero, I32* codes) {
  const auto [n, x, weights] = sample;
  Reals<> weighted;
  Reals<> finite;  // Only the steps of sub-blocks can be otherwise, and `nearest` would give those the level 0.
  Real peak = 0.0f;
  for (int i = 0; i < n; ++i) {
    peak = larger_in_size(peak, x[i]);
    weighted[i] = weights[i] * x[i];
    finite[i] = pick(size_of(x[i]) < infinity, x[i], 0.0f);
  }

  // All the sums come first, so that none waits for a comparison.
  constexpr int middle = 9;
  const auto reach = static_cast<float>(zero);
  const Real lowest = -reach;
  const Real highest = reach - 1;
  Reals<2 * middle + 1> tried;
  Vectors<LevelSums, 2 * middle + 1> sums;
  for (int k = 0; k <= 2 * middle; ++k) tried[k] = -(reach + Real(0.1f) * static_cast<float>(k - middle)) / peak;
  for (int k = 0; k <= 2 * middle; ++k) {
    Real along = 0.0f;
    Real squared = 0.0f;
    for (int i = 0; i < n; ++i) {
      const Real level = nearest_level(tried[k] * finite[i], lowest, highest);
      along = along + weighted[i] * level;
      squared = squared + weights[i] * level * level;
    }
    sums[k] = {along, squared};
  }

  Real inverse = tried[middle];
  const Real first_scale = pick(is_zero(sums[middle].squared), 0.0f, sums[middle].along / sums[middle].squared);
  BestScale best{first_scale, first_scale * sums[middle].along};
  for (int k = 0; k <= 2 * middle; ++k) {
    if (k != middle) inverse = pick(best.consider(sums[k]), tried[k], inverse);
  }
  const Mask is_empty = size_of(peak) < negligible;
  for (int i = 0; codes != nullptr && i < n; ++i) {
    codes[i] = select(is_empty, splat(0), nearest_within(inverse * x[i], -zero, zero - 1) + splat(zero));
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
  LevelSums sums{0.0f, 0.0f};
  for (int i = 0; i < sample.n; ++i) {
    const I32 level = nearest_within(inverse * sample.x[i], lowest, highest);
    sums.add(sample.weights[i], sample.x[i], real_of(level));
    levels[i] = level & kept_bits;
  }

  for (int round = 0; round < 5; ++round) {
    I32 moves = splat(0);
    for (int i = 0; i < sample.n; ++i) {
      const Real x = sample.x[i];
      const Real weight = sample.weights[i];
      const Real level = real_of(levels[i]);
      const LevelSums others{sums.along - weight * x * level, sums.squared - weight * level * level};
      const I32 proposed = nearest_within(x * others.squared / others.along, lowest, highest);
      if (all(equal(proposed, levels[i]))) continue;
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
