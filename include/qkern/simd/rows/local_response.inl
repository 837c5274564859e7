// The rows of local response normalization.

template <bool Adds>
struct Square {
  float* out;
  const float* in;

  QKERN_INLINE void look_ahead(Index /*i*/) const {}

  template <class Place>
  QKERN_INLINE void operator()(Place place) const {
    const F32 x = place.read(in);
    place.write(out, Adds ? multiply_add(x, x, place.read(out)) : x * x);
  }
};

template <bool Adds>
void square_row(Runs runs, float* out, Index stride, const float* in) {
  for (Index run = 0; run < runs.count; ++run) {
    for_each_vector_unrolled(runs.length, Square<Adds>{out + run * stride, in + run * runs.length});
  }
}

QKERN_INLINE Quad<F32> plus(const Quad<F32>& a, const Quad<F32>& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

/// A tap's squares where `a > b`, and zeros elsewhere.
QKERN_INLINE Quad<F32> load_if_greater(const Quad<I32>& a, const Quad<I32>& b, const float* tap) {
  Quad<F32> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) x[k] = keep_if_greater(a[k], b[k], load(tap + k * lanes));
  return x;
}

/// The sums for the four vectors whose windows start `at` squares after the first.
template <bool Masked>
QKERN_INLINE Quad<F32> window_sums(const Window& window, Index at) {
  const float* tap = window.first + at;
  if constexpr (Masked) {
    const Quad<I32> coordinate = load_quad(window.coordinates + at);
    Quad<F32> sums = load_quad(tap + window.before * window.step);
    for (std::int32_t distance = window.before; distance > 0; --distance, tap += window.step) {
      const I32 outside = splat(distance - 1);
      sums = plus(sums, load_if_greater(coordinate, {outside, outside, outside, outside}, tap));
    }
    for (std::int32_t distance = 1; distance < window.taps - window.before; ++distance) {
      const I32 outside = splat(window.extent - distance);
      sums = plus(sums, load_if_greater({outside, outside, outside, outside}, coordinate, tap += window.step));
    }
    return sums;
  } else {
    Quad<F32> sums = load_quad(tap);
    Index left = window.taps - 1;
    for (; left >= 2; left -= 2, tap += 2 * window.step) {
      sums = plus(sums, plus(load_quad(tap + window.step), load_quad(tap + 2 * window.step)));
    }
    return left == 0 ? sums : plus(sums, load_quad(tap + window.step));
  }
}

template <class Power>
QKERN_INLINE auto begin_powers(const Quad<F32>& sums, F32 coefficient, F32 bias) {
  Quad<decltype(Power::begin(bias))> begun;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) begun[k] = Power::begin(multiply_add(sums[k], coefficient, bias));
  return begun;
}

template <bool Masked, class Power>
void response_row(Runs runs, float* out, const float* in, const Window& given, const Response& response, Index ahead) {
  const Window window = given;  // A copy, which the stores cannot alias.
  const Power power(response.beta);
  const F32 coefficient = splat(static_cast<float>(response.coefficient * Power::base_scale));
  const F32 bias = splat(static_cast<float>(response.bias * Power::base_scale));
  const Index n = runs.length;
  auto next = begin_powers<Power>(window_sums<Masked>(window, 0), coefficient, bias);
  for (Index run = 0; run < runs.count; ++run, out += n, in += n) {
    const Index start = run * window.stride;
    const Index next_start = run + 1 < runs.count ? start + window.stride : 0;  // After the last, any will do.
    for (Index i = 0; i < n; i += quad_lanes) {
      prefetch_quad(in, i + ahead);
      const Index left = n - i;
      const auto begun = next;
      const Index next_at = left > quad_lanes ? start + i + quad_lanes : next_start;
      next = begin_powers<Power>(window_sums<Masked>(window, next_at), coefficient, bias);
      if (left >= quad_lanes) [[likely]] {
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) store(out + i + k * lanes, power.finish(load(in + i + k * lanes), begun[k]));
      } else {
        Quad<F32> y = load_quad_first(in + i, left);
        QKERN_UNROLL
        for (int k = 0; k < 4; ++k) y[k] = power.finish(y[k], begun[k]);
        store_quad_first(out + i, left, y);
      }
    }
  }
}
