// The loops that weigh the elements of a softmax.

template <bool Across>
struct Weigh {
  float* out;
  float* sums;
  const float* in;
  Parameter<float, Across> maximum;
  Decay decay;
  F32 sum;  // Along a group, by lane.

  /// The spare lanes of a `Part` weigh nothing.
  template <class Place>
  [[nodiscard]] QKERN_INLINE Decay::Begun begin(Place place) const {
    return decay.begin(place.read(in, splat(-infinity)) - maximum[place]);
  }

  template <class Place>
  QKERN_INLINE void operator()(Place place) {
    const F32 weight = Decay::finish(begin(place));
    place.write(out, weight);
    if constexpr (Across) place.write(sums, place.read(sums) + weight);
    sum = sum + weight;
  }

  /// Finishes the four vectors from element `i`, and begins the next four if there are any.
  QKERN_INLINE void advance(Quad<Decay::Begun>& begun, Index i, bool has_next) {
    Quad<F32> weights;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      weights[k] = Decay::finish(begun[k]);
      if (has_next) begun[k] = begin(Whole{i + quad_lanes + k * lanes});
    }
    store_quad(out + i, weights);
    if constexpr (Across) store_quad(sums + i, plus(load_quad(sums + i), weights));
    sum = sum + combined<Reduction::Magnitudes>(weights);
  }
};

template <bool Across>
void weight_loop(Runs runs, float* out, float* sums, const float* in, const float* maxima, float rate, Index ahead) {
  const Decay decay(rate);
  const Index n = runs.length;
  const Index whole = n - n % quad_lanes;
  for (Index run = 0; run < runs.count; ++run, out += n, in += n) {
    Weigh<Across> weigh{out, sums, in, Parameter<float, Across>(Across ? maxima : maxima + run), decay, splat(0.0f)};
    if (whole > 0) {
      Quad<Decay::Begun> begun;
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) begun[k] = weigh.begin(Whole{k * lanes});
      const Index last = whole - quad_lanes;
      for (Index i = 0; i < last; i += quad_lanes) {
        if constexpr (!Across) {
          prefetch_quad(in, i + ahead);
          prefetch_output<quad_lanes * sizeof(float)>(out + i);
        }
        weigh.advance(begun, i, true);
      }
      weigh.advance(begun, last, false);
    }
    for_each_vector(whole, n, weigh);
    if constexpr (!Across) store_total<Reduction::Magnitudes>(sums + run, weigh.sum);
  }
}

template <bool Across>
SoftmaxLoops softmax_loops(Tag) {
  return {Across ? &reduce_across<Reduction::Maximum> : &reduce_along<Reduction::Maximum>, &weight_loop<Across>,
          &factor_loop<Reduction::Magnitudes>, normalize_loop<Formula::Scaled, Across, false>,
          &overlapped_loop<Formula::Scaled, false, Reduction::Maximum>};
}
