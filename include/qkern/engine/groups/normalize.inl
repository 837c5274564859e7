// The loops that write the results of the normalizations, and softmax's quotients.
// A group's constants vary along a run if it goes `Across` groups, and gamma and beta do if `Varying`.

template <Formula Kind, bool Across, bool Varying>
struct Normalize {
  float* out;
  const float* in;
  Parameter<float, Across> pivot;
  Parameter<float, Across> factor;
  Parameter<float, Across> shift;
  Parameter<float, Varying> gamma;
  Parameter<float, Varying> beta;

  template <class Place>
  QKERN_INLINE F32 operator()(Place place) const {
    const F32 x = place.read(in);
    if constexpr (Kind == Formula::Scaled) return x * factor[place];
    if constexpr (Kind == Formula::Weighted) return x * factor[place] * gamma[place];
    return multiply_add(multiply_add(x - pivot[place], factor[place], shift[place]), gamma[place], beta[place]);
  }
};

template <Formula Kind, bool Across, bool Varying>
struct NormalizeRuns {
  static constexpr bool writes_tensor = true;
  static constexpr bool has_short_runs = !Across;

  float* out;
  const float* in;
  NormConstants constants;  // A copy, which the stores cannot alias.

  /// Where the formula has no use for a constant, another stands in.
  [[nodiscard]] QKERN_INLINE Normalize<Kind, Across, Varying> of_run(Index run, Index first) const {
    const Index group = run * constants.stride;
    const Parameter<float, Across> factor(constants.factors + group);
    const Parameter<float, Varying> gamma(
        Kind == Formula::Scaled ? constants.factors : constants.gamma.first + run * constants.gamma.stride);
    if constexpr (Kind != Formula::Centred) return {out + first, in + first, factor, factor, factor, gamma, gamma};
    const Parameter<float, Across> pivot(constants.pivots + group);
    const Parameter<float, Across> shift(constants.shifts + group);
    const Parameter<float, Varying> beta(constants.beta.first + run * constants.beta.stride);
    return {out + first, in + first, pivot, factor, shift, gamma, beta};
  }
};

template <Formula Kind, bool Across, bool Varying>
inline constexpr NormalizeLoop normalize_loop =
    &map_runs<NormalizeRuns<Kind, Across, Varying>, float*, const float*, const NormConstants&>;

/// Sets the constants for the group with these totals. False if the driver must.
template <Reduction Sums>
QKERN_INLINE bool pass_on(const Relay& relay, Totals totals) {
  if constexpr (Sums == Reduction::Moments) {
    float pivot = 0;
    Recentre<Sums>{&pivot, totals, splat(relay.divisor.scale), splat(0)}(Single{});
    if (pivot != 0) return false;
    *relay.pivot = 0;
  }
  // The pivot is 0 here. As a constant, it lets the CPU start on the factor before the test above has ended.
  const float no_pivot = 0;
  FindFactors<Sums>{relay.factor, relay.shift, totals, &no_pivot, relay.divisor, splat(0)}(Single{});
  return !is_nan(*relay.factor);
}

/// What an overlapped loop does for each quad that it sums. It is no lambda, which would be compiled for the baseline
/// CPU.
template <class Map>
struct BesideSums {
  const Map& map;
  /// The run that is being summed, or null without a `Relay`. A relay stops to find constants after each run, and
  /// fetching ahead keeps memory busy meanwhile.
  const float* relayed;

  QKERN_INLINE void operator()(Index i) const {
    if (moves_whole_lines && relayed != nullptr) prefetch_quad(relayed, i + 1024);
    map_quad(i, map);
  }
};

template <Formula Kind, bool Varying, Reduction Sums>
Index overlapped_loop(Runs runs, float* out, const float* in, const NormConstants& constants, Totals totals,
                      const float* next, [[maybe_unused]] const Relay* relay) {
  const NormalizeRuns<Kind, false, Varying> maps{out, in, constants};
  const Index n = runs.length;
  const Index whole = length_in_quads(n);
  for (Index run = 0; run < runs.count; ++run) {
    auto map = maps.of_run(run, run * n);
    RunTotals<Sums> total(next + run * n);
    total.add_quads(whole, BesideSums<decltype(map)>{map, relay != nullptr ? next + run * n : nullptr});
    if (whole < n) {
      total.add_tail(whole, n);
      map_vectors(whole, n, map);
    }
    total.store(totals, relay == nullptr ? run : 0);
    if constexpr (Sums != Reduction::Maximum) {
      if (relay != nullptr && !pass_on<Sums>(*relay, totals)) return run + 1;
    }
  }
  return runs.count;
}
