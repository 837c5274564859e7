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

/// The search's state for one sample, whose codes go from 0 to `highest`. The offset is never positive.
QKERN_LAZY class OffsetFit {
 public:
  /// It proposes the scaling that just spans the values.
  QKERN_NOINLINE OffsetFit(const Sample& sample, int highest) : sample_(sample), highest_(highest) {
    const auto [n, x, weights] = sample;
    greatest_ = greatest_of(n, x, x[0]);
    least_ = least_of(n, x, x[0]);
    total_weight_ = sum_of(n, weights);
    Real total_x = -0.0f;
    for (int i = 0; i < n; ++i) total_x = total_x + weights[i] * x[i];
    total_x_ = total_x;

    const Real inverse = static_cast<float>(highest) / (greatest_ - bottom());
    proposed_ = best_ = {{1.0f / inverse, bottom()}, bottom(), inverse};
    for (int i = 0; i < n; ++i) levels_[i] = real_of(code_of(best_, i));
  }

  /// Rounds the values to codes that span `extra` steps more, and fits a scaling to those by least squares.
  QKERN_INLINE void propose(Real extra) {
    const int n = sample_.n;  // Copies, which the stores cannot alias.
    const Real* const x = sample_.x;
    const Real* const weights = sample_.weights;
    const Real reach = static_cast<float>(highest_);
    const Real origin = best_.scaling.offset;
    const Real inverse = (extra + reach) / (greatest_ - origin);
    Real total_level = 0.0f;
    Real squared = 0.0f;
    Real along = 0.0f;
    const auto add_levels = [&](const auto& level_of) {
      for (int i = 0; i < n; ++i) {
        const Real level = levels_[i] = level_of(inverse * (x[i] - origin));
        const Real weighted = weights[i] * level;
        total_level = total_level + weighted;
        squared = squared + weighted * level;
        along = along + weighted * x[i];
      }
    };
    if (all(size_of(inverse) * (size_of(greatest_ - origin) + size_of(least_ - origin)) < 0x1p21f)) [[likely]] {
      add_levels([&](Real steps) { return nearest_level(steps, -0.0f, reach); });
    } else {
      add_levels([&](Real steps) { return real_of(nearest_within(steps, 0, highest_)); });
    }
    determinant_ = total_weight_ * squared - total_level * total_level;
    const Real step = (total_weight_ * along - total_x_ * total_level) / determinant_;
    const Real offset = (squared * total_x_ - total_level * along) / determinant_;
    proposed_ = {{pick(offset > 0.0f, along / squared, step), pick(offset > 0.0f, 0.0f, offset)}, origin, inverse};
  }

  /// The error of the proposal at one value.
  template <bool Squares>
  [[nodiscard]] QKERN_INLINE Real error_at(int i) const {
    const Real miss = proposed_.scaling.step * levels_[i] + proposed_.scaling.offset - sample_.x[i];
    return sample_.weights[i] * (Squares ? miss * miss : size_of(miss));
  }

  /// These take the proposal's whole error.
  QKERN_INLINE void start_with(Real error) { least_error_ = error; }
  QKERN_INLINE void keep_if_better(Real error) {
    const Mask is_better = both(determinant_ > 0.0f, error < least_error_);
    least_error_ = pick(is_better, error, least_error_);
    best_ = {{pick(is_better, proposed_.scaling.step, best_.scaling.step),
              pick(is_better, proposed_.scaling.offset, best_.scaling.offset)},
             pick(is_better, proposed_.origin, best_.origin),
             pick(is_better, proposed_.inverse, best_.inverse)};
  }

  [[nodiscard]] QKERN_INLINE int size() const { return sample_.n; }
  [[nodiscard]] QKERN_INLINE Real total_weight() const { return total_weight_; }
  [[nodiscard]] QKERN_INLINE Scaling scaling() const {
    return {pick(has_range(), best_.scaling.step, 0.0f), pick(has_range(), best_.scaling.offset, bottom())};
  }
  void get_codes(I32* codes) const {
    for (int i = 0; i < sample_.n; ++i) codes[i] = select(has_range(), code_of(best_, i), splat(0));
  }

 private:
  /// A scaling, and the codes that it was fitted to: those nearest to `(x - origin) * inverse`.
  struct Candidate {
    Scaling scaling;
    Real origin;
    Real inverse;
  };

  [[nodiscard]] QKERN_INLINE Real bottom() const { return pick(least_ > 0.0f, 0.0f, least_); }
  [[nodiscard]] QKERN_INLINE Mask has_range() const { return greatest_ > bottom(); }
  [[nodiscard]] QKERN_INLINE I32 code_of(const Candidate& candidate, int i) const {
    return nearest_within(candidate.inverse * (sample_.x[i] - candidate.origin), 0, highest_);
  }

  Real least_;
  Real greatest_;
  Real total_weight_;
  Real total_x_;
  Real determinant_;  // Of the proposal's equations.
  Real least_error_;
  Candidate proposed_;
  Candidate best_;
  Reals<> levels_;  // The proposal's codes.
  Sample sample_;
  int highest_;
};

template <bool Squares, class Fit>
QKERN_INLINE Reals<2> errors_of(const Fit* fits, int count) {
  Real first = 0.0f;
  Real second = 0.0f;
  for (int i = 0; count == 1 && i < fits[0].size(); ++i) first = first + fits[0].template error_at<Squares>(i);
  for (int i = 0; count == 2 && i < fits[0].size(); ++i) {
    first = first + fits[0].template error_at<Squares>(i);
    second = second + fits[1].template error_at<Squares>(i);
  }
  return {first, second};
}

/// Runs one search, or two side by side. Each candidate waits for the one before, so two keep a CPU busier.
template <class Fit>
QKERN_NOINLINE void search_offsets(Fit* fits, int count, const OffsetSearch& search) {
  for (int k = -1; k < search.candidates; ++k) {
    for (int f = 0; k >= 0 && f < count; ++f)
      fits[f].propose(search.first + Real(search.increment) * static_cast<float>(k));
    const Reals<2> errors = search.squares_errors ? errors_of<true>(fits, count) : errors_of<false>(fits, count);
    for (int f = 0; f < count; ++f) k < 0 ? fits[f].start_with(errors[f]) : fits[f].keep_if_better(errors[f]);
  }
}

/// One whole search.
QKERN_LAZY QKERN_NOINLINE Scaling fit_offset(const Sample& sample, int highest, const OffsetSearch& search,
                                             I32* codes) {
  OffsetFit<Unused...> fit(sample, highest);
  search_offsets(&fit, 1, search);
  fit.get_codes(codes);
  return fit.scaling();
}
