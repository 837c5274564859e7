// The loops of local response normalization.

template <bool Adds>
struct Square {
  static constexpr bool writes_tensor = false;
  static constexpr bool has_short_runs = false;

  float* out;
  Index stride;
  const float* in;

  [[nodiscard]] QKERN_INLINE Square of_run(Index run, Index first) const { return {out + run * stride, 0, in + first}; }

  template <class Place>
  QKERN_INLINE F32 operator()(Place place) const {
    const F32 x = place.read(in);
    return Adds ? multiply_add(x, x, place.read(out)) : x * x;
  }
};

template <bool Adds>
inline constexpr SquareLoop square_loop = &map_runs<Square<Adds>, float*, Index, const float*>;

/// `sums` plus a tap's squares where `a > b`.
QKERN_INLINE Quad<F32> add_if_greater(Quad<F32> sums, const Quad<I32>& a, const Quad<I32>& b, const float* tap) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) sums[k] = add_if(greater(a[k], b[k]), sums[k], load(tap + k * lanes));
  return sums;
}

/// Adds up the taps of four vectors, and leaves out those beyond either end of the axis.
struct MaskedSums {
  const Window& window;
  const float* tap;  // The next earlier one, and after those, the last that was added.
  Quad<I32> coordinate;
  Quad<F32> sums;

  QKERN_INLINE void add_earlier(std::int32_t distance) {
    const I32 outside = splat(distance - 1);
    sums = add_if_greater(sums, coordinate, {outside, outside, outside, outside}, tap);
    tap = advanced(tap, window.stride);
  }

  QKERN_INLINE void add_later(std::int32_t distance) {
    const I32 outside = splat(window.extent - distance);
    tap = advanced(tap, window.stride);
    sums = add_if_greater(sums, {outside, outside, outside, outside}, coordinate, tap);
  }
};

/// The sums for the four vectors whose windows start `at` squares after the first. A loop over a few taps
/// costs as much as one of them, so the first `Unrolled` have none. Few models have more than 5.
template <Masking Masks, int Unrolled = 5>
QKERN_INLINE Quad<F32> window_sums(const Window& window, Index at) {
  const float* tap = window.first + at;
  if constexpr (Masks != Masking::None) {
    MaskedSums masked{window, tap, load_quad(window.coordinates + at), load_quad(tap + window.before * window.stride)};
    if constexpr (Masks == Masking::FiveTaps) {
      masked.add_earlier(2);
      masked.add_earlier(1);
      masked.add_later(1);
      masked.add_later(2);
    } else {
      for (std::int32_t distance = window.before; distance > 0; --distance) masked.add_earlier(distance);
      for (std::int32_t distance = 1; distance < window.taps - window.before; ++distance) masked.add_later(distance);
    }
    return masked.sums;
  } else {
    Quad<F32> sums = load_quad(tap);
    QKERN_UNROLL
    for (int k = 1; k < Unrolled; ++k) {
      if (k == window.taps) return sums;
      sums = plus(sums, load_quad(tap + k * window.stride));
    }
    if (window.taps == Unrolled) [[likely]]
      return sums;
    for (Index k = Unrolled; k < window.taps; ++k) sums = plus(sums, load_quad(tap + k * window.stride));
    return sums;
  }
}

/// `bias + coefficient * sum`, times `scale`, for four vectors.
struct Bases {
  F32 coefficient;
  F32 bias;

  QKERN_INLINE Bases(const Response& response, double scale)
      : coefficient(splat(static_cast<float>(response.coefficient * scale))),
        bias(splat(static_cast<float>(response.bias * scale))) {}

  QKERN_INLINE Quad<F32> operator()(Quad<F32> sums) const {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) sums[k] = multiply_add(sums[k], coefficient, bias);
    return sums;
  }
};

/// Copies the `count` elements that end a run. With `pads`, zeros complete the last vector.
QKERN_INLINE void copy_tail(float* to, const float* from, Index count, bool pads) {
  for (; count >= lanes; count -= lanes, from += lanes, to += lanes) store(to, load(from));
  if (count > 0) pads ? store(to, load_first(from, count)) : store_first(to, count, load(from));
}

/// For the usual beta. It works ahead of the results: it holds the powers begun for the next four vectors, and the
/// bases of the four after. So the divider never waits for a sum, nor the multipliers for a root.
template <Masking Masks>
class Responder {
 public:
  QKERN_INLINE Responder(Runs runs, const Window& window, const Response& response)
      : runs_(runs), window_(window), bases_of_(response, Power::base_scale), run_end_(runs.length) {
    find_bases();
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) begun_[k] = Power::begin(bases_[k]);
    find_bases();
  }

  /// Writes the next four vectors.
  QKERN_INLINE void respond(float* out, const float* in) {
    Quad<F32> x = load_quad(in);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) {  // Roots that came together would fill the CPU's queue.
      x[k] = Power::finish(x[k], begun_[k]);
      begun_[k] = Power::begin(bases_[k]);
    }
    store_quad(out, x);
    find_bases();
  }

 private:
  using Power = PowerOfThreeQuarters;

  QKERN_INLINE void find_bases() {
    bases_ = bases_of_(window_sums<Masks>(window_, at_));
    at_ += quad_lanes;
    if (at_ < run_end_) return;
    at_ = run_end_ - runs_.length + window_.pitch;
    if (at_ == runs_.count * window_.pitch) at_ = 0;  // After the last run, any will do.
    run_end_ = at_ + runs_.length;
  }

  Runs runs_;
  Window window_;  // A copy, which the stores cannot alias.
  Bases bases_of_;
  Index at_ = 0;   // The next window to sum,
  Index run_end_;  // and the end of its run.
  Quad<F32> bases_;
  Quad<F32> begun_;
};

template <Masking Masks>
void respond_at_once(Runs runs, float* out, const float* in, const Window& window, const Response& response,
                     Index ahead) {
  Responder<Masks> responder(runs, window, response);
  const Index tail = runs.length % quad_lanes;
  const Runs bodies = tail == 0 ? Runs{1, runs.size()} : Runs{runs.count, runs.length - tail};
  for (Index run = 0; run < bodies.count; ++run, out += runs.length, in += runs.length) {
    for (Index i = 0; i < bodies.length; i += quad_lanes) {
      prefetch_quad(in, i + ahead);
      responder.respond(out + i, in + i);
    }
    if (tail == 0) continue;
    Vectors<float, int{quad_lanes}> spare;
    store_quad(spare.items, Quad<F32>{});
    copy_tail(spare.items, in + bodies.length, tail, true);
    responder.respond(spare.items, spare.items);
    copy_tail(out + bodies.length, spare.items, tail, false);
  }
}

/// The elements of a stretch that `respond_in_turn` takes.
inline constexpr Index stretch_length = 256;

/// `in * bases^-beta`, for whole vectors. Each part has its own loop, so that a CPU can overlap several turns of it.
template <class Power>
void apply_power(Index n, float* out, const float* in, const float* bases, float beta) {
  const Power power(beta);
  Vectors<decltype(Power::begin(F32{})), int{stretch_length / lanes}> begun;
  for (int k = 0; k * lanes < n; ++k) begun[k] = Power::begin(load(bases + k * lanes));
  for (int k = 0; k * lanes < n; ++k) store(out + k * lanes, power.finish(load(in + k * lanes), begun[k]));
}

/// For any beta: first the bases of a stretch, and then their powers. A loop for each pair would be slow to compile.
QKERN_LAZY void respond_in_turn(Runs runs, float* out, const float* in, const Window& window, const Response& response,
                                Index /*ahead*/) {
  const float beta = response.beta;
  const auto apply = beta == 0.75f  ? &apply_power<PowerOfThreeQuarters>
                     : beta == 0.5f ? &apply_power<PowerOfHalf>
                     : beta == 1    ? &apply_power<PowerOfOne>
                                    : &apply_power<AnyPower>;
  const Bases bases_of(response, beta == 0.75f ? PowerOfThreeQuarters::base_scale : 1);
  Vectors<float, int{stretch_length}> bases;
  for (Index run = 0; run < runs.count; ++run, out += runs.length, in += runs.length) {
    for (Index done = 0; done < runs.length; done += stretch_length) {
      const Index n = lesser(stretch_length, runs.length - done);
      for (Index i = 0; i < n; i += quad_lanes) {
        const Index at = run * window.pitch + done + i;
        store_quad(bases.items + i,
                   bases_of(window.coordinates != nullptr ? window_sums<Masking::AnyTaps>(window, at)
                                                          : window_sums<Masking::None, 1>(window, at)));
      }
      const Index whole = n - n % lanes;
      apply(whole, out + done, in + done, bases.items, beta);
      if (whole == n) continue;
      Vectors<float, int{lanes}> tail;
      copy_tail(tail.items, in + done + whole, n - whole, true);
      apply(lanes, tail.items, tail.items, bases.items + whole, beta);
      copy_tail(out + done + whole, tail.items, n - whole, false);
    }
  }
}

QKERN_LAZY ResponseLoops response_loops(Tag, float beta, Masking masks) {
  ResponseLoops loops{square_loop<false>, square_loop<true>, &respond_in_turn};
  if constexpr (!Tag::is_compact) {
    if (beta != 0.75f) return loops;
    // Only vectors this wide need masks for the usual numbers of channels.
    constexpr Masking five = moves_whole_lines ? Masking::FiveTaps : Masking::AnyTaps;
    loops.response = masks == Masking::None      ? &respond_at_once<Masking::None>
                     : masks == Masking::AnyTaps ? &respond_at_once<Masking::AnyTaps>
                                                 : &respond_at_once<five>;
  }
  return loops;
}
