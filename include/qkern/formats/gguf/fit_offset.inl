// The search for a step and an offset, such that `code * step + offset` is close to each value.

/// Candidate k spreads the values' range over `first + k * increment` steps more than the codes have.
struct OffsetSearch {
  float first;
  float increment;
  int candidates;
  bool squares_errors = true;
};

/// The search of every format that is given an importance.
inline constexpr OffsetSearch thorough_search{-0.9f, 0.05f, 37};

QKERN_INLINE Real error_of(const Sample& sample, const Real* levels, const Scaling& scaling, bool squares) {
  Real error = 0.0f;
  for (int i = 0; i < sample.n; ++i) {
    const Real miss = scaling.step * levels[i] + scaling.offset - sample.x[i];
    error = error + sample.weights[i] * (squares ? miss * miss : size_of(miss));
  }
  return error;
}

/// For codes from 0 to `highest`. Each candidate's codes get their step and offset by least squares, and the offset is
/// never positive.
QKERN_LAZY QKERN_NOINLINE Scaling fit_offset(const Sample& sample, int highest, const OffsetSearch& search,
                                             I32* codes) {
  const auto [n, x, weights] = sample;
  const Real greatest = greatest_of(n, x, x[0]);
  const Real least = least_of(n, x, x[0]);
  const Real bottom = pick(least > 0.0f, 0.0f, least);
  const Real total_weight = sum_of(n, weights);
  Real total_x = -0.0f;
  for (int i = 0; i < n; ++i) total_x = total_x + weights[i] * x[i];

  // The best codes so far are those nearest to `(x - origin) * inverse`.
  const auto reach = static_cast<float>(highest);
  Real origin = bottom;
  Real inverse = reach / (greatest - bottom);
  Reals<> levels;
  for (int i = 0; i < n; ++i) levels[i] = real_of(nearest_within(inverse * (x[i] - origin), 0, highest));
  Scaling best{1.0f / inverse, bottom};
  Real least_error = error_of(sample, levels.items, best, search.squares_errors);

  for (int k = 0; k < search.candidates; ++k) {
    const Real tried =
        (search.first + Real(search.increment) * static_cast<float>(k) + reach) / (greatest - best.offset);
    Real total_level = 0.0f;
    Real squared = 0.0f;
    Real along = 0.0f;
    for (int i = 0; i < n; ++i) {
      const Real level = levels[i] = real_of(nearest_within(tried * (x[i] - best.offset), 0, highest));
      const Real weighted = weights[i] * level;
      total_level = total_level + weighted;
      squared = squared + weighted * level;
      along = along + weighted * x[i];
    }
    const Real determinant = total_weight * squared - total_level * total_level;
    const Real step = (total_weight * along - total_x * total_level) / determinant;
    const Real offset = (squared * total_x - total_level * along) / determinant;
    const Scaling fitted{pick(offset > 0.0f, along / squared, step), pick(offset > 0.0f, 0.0f, offset)};
    const Real error = error_of(sample, levels.items, fitted, search.squares_errors);

    const Mask is_better = both(determinant > 0.0f, error < least_error);
    origin = pick(is_better, best.offset, origin);
    inverse = pick(is_better, tried, inverse);
    least_error = pick(is_better, error, least_error);
    best = {pick(is_better, fitted.step, best.step), pick(is_better, fitted.offset, best.offset)};
  }

  const Mask has_range = greatest > bottom;
  for (int i = 0; i < n; ++i) {
    codes[i] = select(has_range, nearest_within(inverse * (x[i] - origin), 0, highest), splat(0));
  }
  return {pick(has_range, best.step, 0.0f), pick(has_range, best.offset, bottom)};
}
