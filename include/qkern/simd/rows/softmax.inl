// The rows that weigh the elements of a softmax.

template <bool Across>
struct Weigh {
  float* out;
  float* sums;
  const float* in;
  RunConstant<Across> maximum;
  F32 rate;
  F32 sum;  // Along a group, by lane.

  /// The spare lanes of a `Part` weigh nothing.
  template <class Place>
  [[nodiscard]] QKERN_INLINE Exp2UpToZero begin(Place place) const {
    return Exp2UpToZero::begin((place.read(in, splat(-infinity)) - maximum[place]) * rate);
  }

  template <class Place>
  QKERN_INLINE F32 finish(Place place, const Exp2UpToZero& begun) const {
    const F32 weight = begun.finish();
    place.write(out, weight);
    if constexpr (Across) place.write(sums, place.read(sums) + weight);
    return weight;
  }

  template <class Place>
  QKERN_INLINE void operator()(Place place) {
    sum = sum + finish(place, begin(place));
  }

  [[nodiscard]] QKERN_INLINE Quad<Exp2UpToZero> begin_quad(Index i) const {
    return {begin(Whole{i}), begin(Whole{i + lanes}), begin(Whole{i + 2 * lanes}), begin(Whole{i + 3 * lanes})};
  }

  QKERN_INLINE void finish_quad(Index i, const Quad<Exp2UpToZero>& begun) {
    Quad<F32> weights;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) weights[k] = finish(Whole{i + k * lanes}, begun[k]);
    sum = sum + combined<Reduction::Magnitudes>(weights);
  }
};

template <bool Across>
void weigh_runs(Runs runs, float* out, float* sums, const float* in, const float* maxima, float rate, Index ahead) {
  const Index n = runs.length;
  const Index whole = n - n % quad_lanes;
  for (Index run = 0; run < runs.count; ++run, out += n, in += n) {
    Weigh<Across> weigh{out, sums, in, RunConstant<Across>(maxima + run), splat(rate), splat(0.0f)};
    if (whole > 0) {
      Quad<Exp2UpToZero> begun = weigh.begin_quad(0);
      for (Index i = 0; i + quad_lanes < whole; i += quad_lanes) {
        prefetch_quad(in, i + ahead);
        weigh.finish_quad(i, begun);
        begun = weigh.begin_quad(i + quad_lanes);
      }
      weigh.finish_quad(whole - quad_lanes, begun);
    }
    for_each_vector(whole, n, weigh);
    if constexpr (!Across) store_total<Reduction::Magnitudes>(sums + run, weigh.sum);
  }
}

struct SubtractMaximum {
  float* out;
  const float* in;
  const float* maxima;
  F32 maximum;

  [[nodiscard]] QKERN_INLINE SubtractMaximum of_run(Index run, Index first) const {
    return {out + first, in + first, maxima, splat(maxima[run])};
  }

  QKERN_INLINE void look_ahead(Index /*i*/) const {}

  template <class Place>
  QKERN_INLINE void operator()(Place place) const {
    place.write(out, place.read(in) - maximum);
  }
};

template <bool Across>
void weight_row(Runs runs, float* out, float* sums, const float* in, const float* maxima, float rate, Index ahead) {
  if constexpr (!Across) {
    if (runs.length < 2 * quad_lanes) {  // Short runs share one run of exponentials, which leaves no lane idle.
      for_each_run(runs, SubtractMaximum{out, in, maxima, splat(0.0f)});
      const float zero = 0;
      weigh_runs<false>({1, runs.size()}, out, sums, out, &zero, rate, 0);
      return reduce_along<Reduction::Magnitudes>(runs, {sums, nullptr}, out, nullptr);
    }
  }
  weigh_runs<Across>(runs, out, sums, in, maxima, rate, ahead);
}
