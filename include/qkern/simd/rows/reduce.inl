// The rows that sum groups or find their maxima, and those that turn the sums into constants.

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
template <Reduction Kind, Index Distance = lanes / 2>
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

/// Four elements of each of `lanes` runs, with a run in each lane.
QKERN_INLINE Quad<F32> load_columns(const float* from, Index stride) {
  const auto* bytes = reinterpret_cast<const std::byte*>(from);
  const Index step = stride * Index{sizeof(float)};
  Quad<Bytes> runs;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) runs[k] = load_segments(bytes + k * step, bytes + (k + lanes - 4) * step);
  runs = transposed<4, 4>(runs);
  Quad<F32> columns;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) columns[k] = QKERN_BIT_CAST(F32, runs[k]);
  return columns;
}

/// Short runs are transposed, which costs less than a total of the lanes for each. Returns how many runs it took.
template <Reduction Kind>
QKERN_INLINE Index reduce_short_runs(Runs runs, Totals totals, const float* in, const float* pivots) {
  const Index rest = runs.length % 4;
  const Index whole = runs.length - rest;
  const Index overrun = rest > 0 ? 4 - rest : 0;  // The last load of a run takes in the start of the next.
  Index run = 0;
  for (; (run + lanes) * runs.length + overrun <= runs.size(); run += lanes, in += lanes * runs.length) {
    const F32 pivot = LaneTotals<Kind>::pivots_at(Whole{run}, pivots);
    auto total = LaneTotals<Kind>::nothing();
    for (Index i = 0; i < whole; i += 4) {
      const Quad<F32> x = load_columns(in + i, runs.length);
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) total.add(x[k], pivot);
    }
    if (rest > 0) {
      const Quad<F32> x = load_columns(in + whole, runs.length);
      total.add(x[0], pivot);
      if (rest > 1) total.add(x[1], pivot);
      if (rest > 2) total.add(x[2], pivot);
    }
    total.write(Whole{run}, totals);
  }
  return run;
}

template <Reduction Kind>
void reduce_along(Runs runs, Totals totals, const float* in, const float* pivots) {
  const Index n = runs.length;
  for (Index run = n < 6 * lanes ? reduce_short_runs<Kind>(runs, totals, in, pivots) : 0; run < runs.count; ++run) {
    const float* x = in + run * n;
    const F32 pivot = splat(Kind == Reduction::Moments ? pivots[run] : reduction_identity(Kind));
    const auto nothing = LaneTotals<Kind>::nothing();
    Quad<LaneTotals<Kind>> part{nothing, nothing, nothing, nothing};
    Index i = 0;
    for (; i + quad_lanes <= n; i += quad_lanes) {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) part[k].add(load(x + i + k * lanes), pivot);
    }
    for (; i + lanes <= n; i += lanes) part[0].add(load(x + i), pivot);
    if (i < n) part[1].add(Part{i, n - i}.read(x, pivot), pivot);
    if constexpr (has_linear(Kind)) {
      const Quad<F32> linear{part[0].linear, part[1].linear, part[2].linear, part[3].linear};
      store_total<Kind>(totals.linear + run, combined<Kind>(linear));
    }
    if constexpr (has_squares(Kind)) {
      const Quad<F32> squares{part[0].squares, part[1].squares, part[2].squares, part[3].squares};
      store_total<Kind>(totals.squares + run, combined<Kind>(squares));
    }
  }
}

template <Reduction Kind>
struct ReduceAcross {
  Totals totals;
  const float* in;
  const float* pivots;

  QKERN_INLINE void look_ahead(Index /*i*/) const {}

  template <class Place>
  QKERN_INLINE void operator()(Place place) const {
    auto total = LaneTotals<Kind>::read(place, totals);
    total.add(place.read(in), LaneTotals<Kind>::pivots_at(place, pivots));
    total.write(place, totals);
  }
};

template <Reduction Kind>
void reduce_across(Runs runs, Totals totals, const float* in, const float* pivots) {
  for_each_vector_unrolled(runs.length, ReduceAcross<Kind>{totals, in, pivots});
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
    const F32 move = select(total.squares < (offset + offset) * total.linear, offset, splat(0.0f));
    place.write(pivots, place.read(pivots) + move);
    moved = moved | as_bits(move);
  }
};

template <Reduction Kind>
bool recentre_row(Index n, float* pivots, Totals totals, float inverse_size) {
  Recentre<Kind> step{pivots, totals, splat(inverse_size), splat(0)};
  for_each_vector(0, n, step);
  return largest_lane(step.moved & splat_bits(~f32_sign)) > 0;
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
      sum = select(pivot < splat(0x1p100f), sum - offset * linear, nan);  // Or `x - pivot` could overflow.
    }
    F32 base = multiply_add(sum, splat(divisor.scale), splat(divisor.epsilon));
    base = select(base < splat(divisor.floor), splat(divisor.floor), base);
    const auto suits = (splat(divisor.least) < base) & (base < splat(0x1p120f));
    base = select(suits, base, one);
    const F32 factor = select(suits, divide(one, has_squares(Kind) ? square_root(base) : base), nan);
    place.write(factors, factor);
    if constexpr (Kind == Reduction::Moments) place.write(shifts, splat(0.0f) - offset * factor);
    largest = max(largest, as_bits(factor));
  }
};

template <Reduction Kind>
bool factor_row(Index n, float* factors, float* shifts, Totals totals, const float* pivots, Divisor divisor) {
  FindFactors<Kind> step{factors, shifts, totals, pivots, divisor, splat(0)};
  for_each_vector(0, n, step);
  return largest_lane(step.largest) < static_cast<std::int32_t>(f32_infinity);
}
