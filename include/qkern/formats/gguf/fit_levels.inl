// The search for a scale, such that it times one of `iq4_levels` is close to each value.

/// Which two neighbouring levels a value must choose between. Cells of 14 that start at -123 each hold at most one
/// midpoint of two levels, and none lies near a cell's edge. So finding the cell need not be exact.
struct LevelCells {
  static constexpr float start = -123;
  static constexpr float width = 14;

  Vectors<std::int8_t, 16> code{};  // Of the lower level.
  Vectors<std::int8_t, 16> lower{};
  Vectors<std::int8_t, 16> upper{};
};

inline constexpr LevelCells level_cells = [] {
  LevelCells cells;
  int code = 0;
  for (int cell = 0; cell < 16; ++cell) {
    const float edge = LevelCells::start + LevelCells::width * static_cast<float>(cell);
    while (code < 14 && static_cast<float>(iq4_levels[code] + iq4_levels[code + 1]) < 2 * edge) ++code;
    cells.code.items[cell] = static_cast<std::int8_t>(code);
    cells.lower.items[cell] = iq4_levels[code];
    cells.upper.items[cell] = iq4_levels[code + 1];
  }
  return cells;
}();

struct NearestLevel {
  Real level;
  I32 code;
};

/// A tie takes the upper level, and NaN the highest.
QKERN_INLINE NearestLevel nearest_iq4_level(Real x) {
  const Real place =
      Real::of(multiply_add(x.value, splat(1 / LevelCells::width), splat(-LevelCells::start / LevelCells::width)));
  const I32 cell = truncate(max(pick(place < 15.0f, place, 15.0f).value, splat(0.0f)));
  const Real lower = real_of(look_up_lanes(level_cells.lower.items, cell));
  const Real upper = real_of(look_up_lanes(level_cells.upper.items, cell));
  const Mask is_lower = x + x < lower + upper;
  return {pick(is_lower, lower, upper),
          look_up_lanes(level_cells.code.items, cell) + select(is_lower, splat(0), splat(1))};
}

/// Of the levels that are nearest to `x * inverse`.
QKERN_INLINE LevelSums level_sums_for(const Sample& sample, Real inverse) {
  LevelSums sums{0.0f, 0.0f};
  for (int i = 0; i < sample.n; ++i) {
    const Real level = nearest_iq4_level(inverse * sample.x[i]).level;
    const Real weighted = sample.weights[i] * level;
    sums = {sums.along + weighted * sample.x[i], sums.squared + weighted * level};
  }
  return sums;
}

/// It tries the peak at 127, and then at 15 places around the lowest level.
QKERN_LAZY QKERN_NOINLINE Real fit_levels(const Sample& sample) {
  const Real peak = signed_peak_of_finite(sample.n, sample.x);
  const LevelSums first = level_sums_for(sample, 1.0f / (peak / 127.0f));
  BestScale best{first.scale(), first.scale() * first.along};
  for (int place = iq4_levels[0] - 7; place <= iq4_levels[0] + 7; ++place) {
    best.consider(level_sums_for(sample, static_cast<float>(place) / peak));
  }
  return pick(size_of(peak) < negligible, 0.0f, best.scale);
}
