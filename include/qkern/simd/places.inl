// Lets a loop's maths be written once, for whole vectors and for the part of one that ends a run.

/// A whole vector, from element `at`.
struct Whole {
  Index at;

  QKERN_INLINE F32 read(const float* array) const { return load(array + at); }
  QKERN_INLINE F32 read(const float* array, F32 /*filler*/) const { return load(array + at); }
  QKERN_INLINE void write(float* array, F32 x) const { store(array + at, x); }
};

// Without masks these have several branches, and most loops use them once per run at most. So they share one copy.
QKERN_NOINLINE inline F32 load_part(const float* from, Index count) { return load_first(from, count); }
QKERN_NOINLINE inline void store_part(float* to, Index count, F32 x) { store_first(to, count, x); }

/// Fewer than `lanes` elements. The other lanes read as zero, or as `filler`.
struct Part {
  Index at;
  Index count;

  QKERN_INLINE F32 read(const float* array) const {
    return Tag::masks_memory ? load_first(array + at, count) : load_part(array + at, count);
  }
  QKERN_INLINE F32 read(const float* array, F32 filler) const {
    return select(less(lane_numbers(), splat(static_cast<float>(count))), read(array), filler);
  }
  QKERN_INLINE void write(float* array, F32 x) const {
    Tag::masks_memory ? store_first(array + at, count, x) : store_part(array + at, count, x);
  }
};

/// A whole run that is shorter than a vector, where a call would cost more than the work.
struct ShortRun {
  Index count;

  QKERN_INLINE F32 read(const float* array) const { return load_first(array, count); }
};

/// One element, in every lane.
struct Single {
  QKERN_INLINE static F32 read(const float* array) { return splat(*array); }
  QKERN_INLINE static F32 read(const float* array, F32 /*filler*/) { return splat(*array); }
  QKERN_INLINE static void write(float* array, F32 x) { store_first(array, 1, x); }
};

/// Calls `visit(place)` for each vector of elements `first` to `end - 1`.
template <class Visit>
QKERN_INLINE void for_each_vector(Index first, Index end, Visit&& visit) {
  for (; first + lanes <= end; first += lanes) visit(Whole{first});
  if (first < end) visit(Part{first, end - first});
}

/// Prefetches four vectors, from element `i`.
QKERN_INLINE void prefetch_quad(const float* array, Index i) {
  prefetch_lines<quad_lanes * sizeof(float)>(array, i * Index{sizeof(float)});
}

// A *map* has an array `out`, and `map(place)` gives the vector to write there.

/// Maps the four vectors from element `i`. All are computed before any is stored, since a compiler cannot move a load
/// above a store that may alias it, and an in-order core would then wait for each vector in turn.
template <class Map>
QKERN_INLINE void map_quad(Index i, const Map& map) {
  store_quad(map.out + i,
             Quad<F32>{map(Whole{i}), map(Whole{i + lanes}), map(Whole{i + 2 * lanes}), map(Whole{i + 3 * lanes})});
}

/// Maps elements `i` to `end - 1`, a vector at a time.
template <class Map>
QKERN_INLINE void map_tail(Index i, Index end, const Map& map) {
  for (; i + lanes <= end; i += lanes) store(map.out + i, map(Whole{i}));
  if (i < end) Part{i, end - i}.write(map.out, map(Part{i, end - i}));
}

/// Makes a `Maps`, and maps each run with its `of_run(run, the first element)`. `Maps::has_short_runs` asks for a short
/// cut for runs of less than a vector.
template <class Maps, class... Members>
void map_runs(Runs runs, Members... members) {
  const Maps maps{members...};
  if constexpr (Maps::has_short_runs && !Tag::is_compact && !Tag::masks_memory) {
    if (runs.length < lanes) {
      for (Index run = 0; run < runs.count; ++run) {
        auto map = maps.of_run(run, run * runs.length);
        store_first(map.out, runs.length, map(ShortRun{runs.length}));
      }
      return;
    }
  }
  constexpr bool takes_quads = !Tag::is_compact && sizeof(F32) < cache_line;  // A line is enough work for one turn.
  const Index whole = takes_quads ? runs.length - runs.length % quad_lanes : 0;
  for (Index run = 0; run < runs.count; ++run) {
    auto map = maps.of_run(run, run * runs.length);  // g++ would keep a const one in memory.
    if constexpr (takes_quads) {
      for (Index i = 0; i < whole; i += quad_lanes) {
        if constexpr (Maps::writes_tensor) prefetch_output<quad_lanes * sizeof(float)>(map.out + i);
        map_quad(i, map);
      }
    }
    if (whole < runs.length) map_tail(whole, runs.length, map);
  }
}

QKERN_INLINE Quad<F32> plus(const Quad<F32>& a, const Quad<F32>& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}
