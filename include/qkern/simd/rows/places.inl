// Lets a row's maths be written once, for whole vectors and for the part of one that ends a run.

/// A whole vector, from element `at`.
struct Whole {
  Index at;

  QKERN_INLINE F32 read(const float* array) const { return load(array + at); }
  QKERN_INLINE F32 read(const float* array, F32 /*filler*/) const { return load(array + at); }
  QKERN_INLINE void write(float* array, F32 x) const { store(array + at, x); }
};

/// Fewer than `lanes` elements. The other lanes read as zero, or as `filler`.
struct Part {
  Index at;
  Index count;

  QKERN_INLINE F32 read(const float* array) const { return load_first(array + at, count); }
  QKERN_INLINE F32 read(const float* array, F32 filler) const {
    return select(lane_numbers() < splat(static_cast<float>(count)), read(array), filler);
  }
  QKERN_INLINE void write(float* array, F32 x) const { store_first(array + at, count, x); }
};

/// Calls `step(place)` for each vector of elements `first` to `end - 1`.
template <class Step>
QKERN_INLINE void for_each_vector(Index first, Index end, Step&& step) {
  for (; first + lanes <= end; first += lanes) step(Whole{first});
  if (first < end) step(Part{first, end - first});
}

/// Prefetches four vectors, from element `i`.
QKERN_INLINE void prefetch_quad(const float* array, Index i) {
  QKERN_UNROLL
  for (Index line = 0; line < quad_lanes; line += 16) prefetch(array, (i + line) * Index{sizeof(float)});
}

/// Stores wait for their lines, and the CPU fetches those less eagerly than the lines of loads.
QKERN_INLINE void prefetch_output(const float* out, Index i) { prefetch_quad(out, i + 256); }

/// `for_each_vector` from element 0 to a multiple of four vectors. Before each four, it calls `step.look_ahead(i)`.
template <class Step>
QKERN_INLINE void for_each_quad(Index end, const Step& step) {
  for (Index i = 0; i < end; i += quad_lanes) {
    step.look_ahead(i);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) step(Whole{i + k * lanes});
  }
}

/// Calls `steps.of_run(run, its first element)` for each run, and takes the step that it gives along that run.
template <class Steps>
QKERN_INLINE void for_each_long_run(Runs runs, const Steps& steps) {
  const Index whole = runs.length - runs.length % quad_lanes;
  for (Index run = 0; run < runs.count; ++run) {
    auto step = steps.of_run(run, run * runs.length);  // g++ would keep a const one in memory.
    for_each_quad(whole, step);
    if (whole < runs.length) for_each_vector(whole, runs.length, step);
  }
}

/// The same for runs of less than a vector. Where `length` is a constant, no branch is left in the loop.
template <class Steps>
QKERN_INLINE void for_each_short_run(Index count, Index length, const Steps& steps) {
  for (Index run = 0; run < count; ++run) steps.of_run(run, run * length)(Part{0, length});
}

/// Whichever of those suits the runs.
template <class Steps>
QKERN_INLINE void for_each_run(Runs runs, const Steps& steps) {
  if (runs.length == 2) return for_each_short_run(runs.count, 2, steps);
  if (runs.length == 3) return for_each_short_run(runs.count, 3, steps);
  if (runs.length == 4 && lanes > 4) return for_each_short_run(runs.count, 4, steps);
  if (runs.length < lanes) return for_each_short_run(runs.count, runs.length, steps);
  for_each_long_run(runs, steps);
}

/// The first `count` elements of four vectors, and zeros.
QKERN_INLINE Quad<F32> load_quad_first(const float* from, Index count) {
  Quad<F32> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Index left = count - k * lanes;
    x[k] = left >= lanes ? load(from + k * lanes) : left > 0 ? load_first(from + k * lanes, left) : splat(0.0f);
  }
  return x;
}

QKERN_INLINE void store_quad_first(float* to, Index count, const Quad<F32>& x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Index left = count - k * lanes;
    if (left >= lanes) {
      store(to + k * lanes, x[k]);
    } else if (left > 0) {
      store_first(to + k * lanes, left, x[k]);
    }
  }
}

/// A constant of a run: one value per element if `Varying`, and else one for all, kept in a register.
template <bool Varying>
class RunConstant {
 public:
  QKERN_INLINE explicit RunConstant(const float* values) : values_(values), first_(splat(*values)) {}

  template <class Place>
  QKERN_INLINE F32 operator[](Place place) const {
    return Varying ? place.read(values_) : first_;
  }

 private:
  const float* values_;
  F32 first_;
};
