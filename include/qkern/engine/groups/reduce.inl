// The loops that sum groups or find their maxima, and those that turn the sums into constants.

/// The `linear` total of two parts.
template <Reduction Kind>
QKERN_INLINE F32 combined(F32 a, F32 b) {
  return Kind == Reduction::Maximum ? max(a, b) : a + b;
}

/// That of four vectors, lane by lane.
template <Reduction Kind>
QKERN_INLINE F32 combined(const Quad<F32>& x) {
  return combined<Kind>(combined<Kind>(x[0], x[1]), combined<Kind>(x[2], x[3]));
}

/// Stores that of the lanes, taken in pairs.
template <Reduction Kind, int Distance = lanes / 2>
QKERN_INLINE void store_total(float* to, F32 x) {
  if constexpr (Distance == 0) {
    store_first(to, 1, x);
  } else {
    store_total<Kind, Distance / 2>(to, combined<Kind>(x, exchanged<Distance>(x)));
  }
}

/// A total in each lane.
template <Reduction Kind>
struct LaneTotals {
  F32 linear;
  F32 squares;

  QKERN_INLINE static LaneTotals nothing() { return {splat(reduction_identity(Kind)), splat(0.0f)}; }

  /// A lane that holds its pivot stays as it is. Where there is no pivot, the identity stands for it.
  QKERN_INLINE void add(F32 x, F32 pivot) {
    if constexpr (Kind == Reduction::Moments) x = x - pivot;
    if constexpr (Kind == Reduction::Magnitudes) x = as_float(as_bits(x) & splat_bits(~f32_sign));
    if constexpr (has_linear(Kind)) linear = combined<Kind>(linear, x);
    if constexpr (has_squares(Kind)) squares = multiply_add(x, x, squares);
  }

  template <class Place>
  QKERN_INLINE static LaneTotals read(Place place, Totals totals) {
    return {has_linear(Kind) ? place.read(totals.linear) : splat(0.0f),
            has_squares(Kind) ? place.read(totals.squares) : splat(0.0f)};
  }

  template <class Place>
  QKERN_INLINE void write(Place place, Totals totals) const {
    if constexpr (has_linear(Kind)) place.write(totals.linear, linear);
    if constexpr (has_squares(Kind)) place.write(totals.squares, squares);
  }

  template <class Place>
  QKERN_INLINE static F32 pivots_at(Place place, const float* pivots) {
    return Kind == Reduction::Moments ? place.read(pivots) : splat(reduction_identity(Kind));
  }
};

/// The totals of one run, in four parts so that their additions overlap.
template <Reduction Kind>
class RunTotals {
 public:
  /// The pivot is 0 unless one is given.
  QKERN_INLINE explicit RunTotals(const float* in, float pivot = reduction_identity(Kind))
      : in_(in),
        pivot_(splat(pivot)),
        parts_{Lanes::nothing(), Lanes::nothing(), Lanes::nothing(), Lanes::nothing()},
        earlier_(Lanes::nothing()) {}

  /// Adds the first `n` elements, which are whole quads, and calls `beside(i)` with each.
  template <class Beside>
  QKERN_INLINE void add_quads(Index n, const Beside& beside) {
    for (Index start = 0;; start += summed_length) {
      const Index end = lesser(start + summed_length, n);
      for (Index i = start; i < end; i += quad_lanes) {
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) parts_[k].add(load(in_ + i + k * lanes), pivot_);
        beside(i);
      }
      if (end == n) return;
      earlier_ = total();
      parts_ = {Lanes::nothing(), Lanes::nothing(), Lanes::nothing(), Lanes::nothing()};
    }
  }

  /// Adds elements `i` to `end - 1`. The last vector moves back to end with them, and leaves out what it then repeats.
  QKERN_INLINE void add_tail(Index i, Index end) {
    for (; i + lanes < end; i += lanes) parts_[0].add(load(in_ + i), pivot_);
    const Mask is_repeated = less(lane_numbers(), splat(static_cast<float>(i + lanes - end)));
    parts_[1].add(select(is_repeated, pivot_, load(in_ + end - lanes)), pivot_);
  }

  QKERN_INLINE void store(Totals totals, Index run) const {
    const Lanes all = total();
    if constexpr (has_linear(Kind)) store_total<Kind>(totals.linear + run, all.linear);
    if constexpr (has_squares(Kind)) store_total<Kind>(totals.squares + run, all.squares);
  }

 private:
  using Lanes = LaneTotals<Kind>;

  [[nodiscard]] QKERN_INLINE Lanes total() const {
    const F32 linear = combined<Kind>({parts_[0].linear, parts_[1].linear, parts_[2].linear, parts_[3].linear});
    const F32 squares = combined<Kind>({parts_[0].squares, parts_[1].squares, parts_[2].squares, parts_[3].squares});
    return {combined<Kind>(earlier_.linear, linear), earlier_.squares + squares};
  }

  const float* in_;
  F32 pivot_;
  Quad<Lanes> parts_;  // Of the latest `summed_length` elements at most,
  Lanes earlier_;      // and of those before.
};

template <Reduction Kind>
void reduce_along(Runs runs, Totals totals, const float* in, const float* pivots) {
  const Index n = runs.length;
  const Index whole = length_in_quads(n);
  for (Index run = 0; run < runs.count; ++run) {
    RunTotals<Kind> total(in + run * n, Kind == Reduction::Moments ? pivots[run] : reduction_identity(Kind));
    total.add_quads(whole, [](Index /*i*/) {});
    if (whole < n) total.add_tail(whole, n);
    total.store(totals, run);
  }
}

/// Takes a vector of totals down all the runs, in registers.
template <Reduction Kind>
struct ReduceAcross {
  Runs runs;
  Totals totals;
  const float* in;
  const float* pivots;

  template <class Place>
  QKERN_INLINE void operator()(Place place) const {
    const F32 pivot = LaneTotals<Kind>::pivots_at(place, pivots);
    auto total = LaneTotals<Kind>::read(place, totals);
    for (const float* run = in; run != in + runs.size(); run += runs.length) total.add(place.read(run), pivot);
    total.write(place, totals);
  }
};

template <Reduction Kind>
void reduce_across(Runs runs, Totals totals, const float* in, const float* pivots) {
  for_each_vector(0, runs.length, ReduceAcross<Kind>{runs, totals, in, pivots});
}

template <Reduction Kind>
struct Recentre {
  float* pivots;
  Totals totals;
  F32 inverse_size;
  I32 moved;

  template <class Place>
  QKERN_INLINE void operator()(Place place) {
    const auto total = LaneTotals<Kind>::read(place, totals);
    const F32 offset = total.linear * inverse_size;
    const F32 move = select(less(total.squares, (offset + offset) * total.linear), offset, splat(0.0f));
    place.write(pivots, place.read(pivots) + move);
    moved = moved | as_bits(move);
  }
};

template <Reduction Kind>
bool recentre_loop(Index n, float* pivots, Totals totals, float inverse_size) {
  Recentre<Kind> visit{pivots, totals, splat(inverse_size), splat(0)};
  for_each_vector(0, n, visit);
  return largest_lane(visit.moved & splat_bits(~f32_sign)) > 0;
}

template <Reduction Kind>
struct FindFactors {
  float* factors;
  float* shifts;
  Totals totals;
  const float* pivots;
  Divisor divisor;
  I32 largest;  // Of the factors' bits, where NaN is above every number.

  template <class Place>
  QKERN_INLINE void operator()(Place place) {
    const F32 one = splat(1.0f);
    const F32 nan = as_float(splat_bits(f32_quiet_nan));
    F32 sum = place.read(has_squares(Kind) ? totals.squares : totals.linear, one);
    F32 offset = splat(0.0f);
    if constexpr (Kind == Reduction::Moments) {
      const F32 linear = place.read(totals.linear);
      offset = linear * splat(divisor.scale);
      const F32 pivot = as_float(as_bits(place.read(pivots)) & splat_bits(~f32_sign));
      sum = select(less(pivot, splat(0x1p100f)), multiply_add(splat(0.0f) - offset, linear, sum),
                   nan);  // Or `x - pivot` could overflow.
    }
    F32 base = multiply_add(sum, splat(divisor.scale), splat(divisor.epsilon));
    base = select(less(base, splat(divisor.floor)), splat(divisor.floor), base);
    const Mask suits = both(less(splat(divisor.least), base), less(base, splat(0x1p120f)));
    base = select(suits, base, one);
    const F32 factor = select(suits, divide(one, has_squares(Kind) ? square_root(base) : base), nan);
    place.write(factors, factor);
    if constexpr (Kind == Reduction::Moments) place.write(shifts, splat(0.0f) - offset * factor);
    largest = max(largest, as_bits(factor));
  }
};

template <Reduction Kind>
bool factor_loop(Index n, float* factors, float* shifts, Totals totals, const float* pivots, Divisor divisor) {
  FindFactors<Kind> visit{factors, shifts, totals, pivots, divisor, splat(0)};
  for_each_vector(0, n, visit);
  return largest_lane(visit.largest) < static_cast<std::int32_t>(f32_infinity);
}
