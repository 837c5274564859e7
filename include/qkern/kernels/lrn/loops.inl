// The loops of local response normalization.

template <bool Adds>
struct Square {
  static constexpr bool writes_tensor = false;

  float* out;
  const float* in;
  Index stride;

  [[nodiscard]] QKERN_INLINE Square of_run(Index run, Index first) const { return {out + run * stride, in + first, 0}; }

  template <class Place>
  QKERN_INLINE F32 operator()(Place place) const {
    const F32 x = place.read(in);
    return Adds ? multiply_add(x, x, place.read(out)) : x * x;
  }
};

template <bool Adds>
void square_loop(Runs runs, float* out, Index stride, const float* in) {
  map_long_runs(runs, Square<Adds>{out, in, stride});
}

/// A tap's squares where `a > b`, and zeros elsewhere.
QKERN_INLINE Quad<F32> load_if_greater(const Quad<I32>& a, const Quad<I32>& b, const float* tap) {
  Quad<F32> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = keep_if(greater(a[k], b[k]), load(tap + k * lanes));
  return x;
}

/// Few models have a wider window, and a loop over so few taps costs as much as one of them.
inline constexpr int unrolled_taps = 5;

/// The sums for the four vectors whose windows start `at` squares after the first.
template <bool Masked>
QKERN_INLINE Quad<F32> window_sums(const Window& window, Index at) {
  const float* tap = window.first + at;
  if constexpr (Masked) {
    const Quad<I32> coordinate = load_quad(window.coordinates + at);
    Quad<F32> sums = load_quad(tap + window.before * window.stride);
    for (std::int32_t distance = window.before; distance > 0; --distance, tap += window.stride) {
      const I32 outside = splat(distance - 1);
      sums = plus(sums, load_if_greater(coordinate, {outside, outside, outside, outside}, tap));
    }
    for (std::int32_t distance = 1; distance < window.taps - window.before; ++distance) {
      const I32 outside = splat(window.extent - distance);
      sums = plus(sums, load_if_greater({outside, outside, outside, outside}, coordinate, tap += window.stride));
    }
    return sums;
  } else {
    Quad<F32> sums = load_quad(tap);
    QKERN_UNROLL
    for (int k = 1; k < unrolled_taps; ++k) {
      if (k == window.taps) return sums;
      sums = plus(sums, load_quad(tap + k * window.stride));
    }
    if (window.taps > unrolled_taps) [[unlikely]] {
      for (Index k = unrolled_taps; k < window.taps; ++k) sums = plus(sums, load_quad(tap + k * window.stride));
    }
    return sums;
  }
}

/// Works ahead of the results: it holds the powers begun for the next four vectors, and the bases of the four after.
/// So the divider never waits for a sum, nor the multipliers for a root.
template <bool Masked, class Power>
class Responder {
 public:
  QKERN_INLINE Responder(Runs runs, const Window& window, const Response& response)
      : runs_(runs),
        window_(window),
        power_(response.beta),
        coefficient_(splat(static_cast<float>(response.coefficient * Power::base_scale))),
        bias_(splat(static_cast<float>(response.bias * Power::base_scale))),
        run_end_(runs.length) {
    find_bases();
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) begun_[k] = Power::begin(bases_[k]);
    find_bases();
  }

  /// The results for the next four vectors. Call `find_bases` before the four after them.
  QKERN_INLINE Quad<F32> operator()(Quad<F32> x) {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {
      x[k] = power_.finish(x[k], begun_[k]);
      begun_[k] = Power::begin(bases_[k]);
    }
    return x;
  }

  QKERN_INLINE void find_bases() {
    const Quad<F32> sums = window_sums<Masked>(window_, at_);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) bases_[k] = multiply_add(sums[k], coefficient_, bias_);
    at_ += quad_lanes;
    if (at_ < run_end_) return;
    at_ = run_end_ - runs_.length + window_.pitch;
    if (at_ == runs_.count * window_.pitch) at_ = 0;  // After the last run, any will do.
    run_end_ = at_ + runs_.length;
  }

 private:
  Runs runs_;
  Window window_;  // A copy, which the stores cannot alias.
  Power power_;
  F32 coefficient_;
  F32 bias_;
  Index at_ = 0;
  Index run_end_;
  Quad<F32> bases_;
  Quad<decltype(Power::begin(F32{}))> begun_;
};

template <bool Masked, class Power>
void response_loop(Runs runs, float* out, const float* in, const Window& window, const Response& response,
                   Index ahead) {
  Responder<Masked, Power> respond(runs, window, response);
  const Index rest = runs.length % quad_lanes;
  const Index whole = runs.length - rest;
  const Runs loop = rest == 0 ? Runs{1, runs.size()} : Runs{runs.count, whole};  // Only tails need the runs apart.
  for (Index run = 0; run < loop.count; ++run, out += runs.length, in += runs.length) {
    for (Index i = 0; i < loop.length; i += quad_lanes) {
      prefetch_quad(in, i + ahead);
      store_quad(out + i, respond(load_quad(in + i)));
      respond.find_bases();
    }
    if (rest == 0) continue;
    store_quad_first(out + whole, rest, respond(load_quad_first(in + whole, rest)));
    respond.find_bases();
  }
}

template <bool Masked>
ResponseLoops response_loops(Tag, float beta) {
  const ResponseLoop response = beta == 0.75f  ? &response_loop<Masked, PowerOfThreeQuarters>
                                : beta == 0.5f ? &response_loop<Masked, PowerOfHalf>
                                : beta == 1    ? &response_loop<Masked, PowerOfOne>
                                               : &response_loop<Masked, AnyPower>;
  return {&square_loop<false>, &square_loop<true>, response};
}
