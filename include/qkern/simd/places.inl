// Lets a loop's maths be written once, for whole vectors and for the part of one that ends a run.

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
    return select(less(lane_numbers(), splat(static_cast<float>(count))), read(array), filler);
  }
  QKERN_INLINE void write(float* array, F32 x) const { store_first(array + at, count, x); }
};

/// Where a vector has two segments: the first four of `count` elements, and the last four.
struct Ends {
  Index count;

  QKERN_INLINE F32 read(const float* array) const {
    return as<F32>(load_segments(reinterpret_cast<const std::byte*>(array), (count - 4) * Index{sizeof(float)}));
  }
  QKERN_INLINE void write(float* array, F32 x) const {
    store_segment(reinterpret_cast<std::byte*>(array), as<Bytes>(x), 0);
    store_segment(reinterpret_cast<std::byte*>(array + count - 4), as<Bytes>(x), 1);
  }
};

/// One element, in every lane.
struct Single {
  Index at = 0;

  QKERN_INLINE F32 read(const float* array) const { return splat(array[at]); }
  QKERN_INLINE F32 read(const float* array, F32 /*filler*/) const { return read(array); }
  QKERN_INLINE void write(float* array, F32 x) const { store_first(array + at, 1, x); }
};

/// How many of a run's `n` elements go by quads. `n` is at least a vector. So is what remains, unless nothing does.
QKERN_INLINE Index length_in_quads(Index n) { return (n % quad_lanes == 0 ? n : n - lanes) & -quad_lanes; }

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

/// Maps elements `i` to `end - 1`, which are at least a vector. The last vector moves back to end with them. It is
/// computed first, since the map may work in place.
template <class Map>
QKERN_INLINE void map_vectors(Index i, Index end, const Map& map) {
  const F32 last = map(Whole{end - lanes});
  for (; i + lanes < end; i += lanes) store(map.out + i, map(Whole{i}));
  store(map.out + end - lanes, last);
}

/// Maps less than a vector.
template <bool IsCommon, class Map>
QKERN_INLINE void map_part(Index n, const Map& map) {
  if constexpr (Tag::masks_memory) {
    Part{0, n}.write(map.out, map(Part{0, n}));
  } else {
    if constexpr (IsCommon && segments == 2) {
      if (n >= 4) return Ends{n}.write(map.out, map(Ends{n}));
    }
    for (Index i = 0; i < n; ++i) Single{i}.write(map.out, map(Single{i}));
  }
}

/// Makes a `Maps`, and maps each run with its `of_run(run, the first element)`. `Maps::has_short_runs` asks for a short
/// cut for runs of less than a vector.
template <class Maps, class... Members>
void map_runs(Runs runs, Members... members) {
  const Maps maps{members...};
  const Index n = runs.length;
  if (n < lanes) {
    for (Index run = 0; run < runs.count; ++run) {
      auto map = maps.of_run(run, run * n);
      map_part<Maps::has_short_runs>(n, map);
    }
    return;
  }
  constexpr bool takes_quads = !Tag::is_compact && sizeof(F32) < cache_line;  // A line is enough work for one turn.
  const Index whole = takes_quads ? length_in_quads(n) : 0;
  for (Index run = 0; run < runs.count; ++run) {
    auto map = maps.of_run(run, run * n);  // g++ would keep a const one in memory.
    if constexpr (takes_quads) {
      for (Index i = 0; i < whole; i += quad_lanes) {
        if constexpr (Maps::writes_tensor) prefetch_output<quad_lanes * sizeof(float)>(map.out + i);
        map_quad(i, map);
      }
    }
    if (whole < n) map_vectors(whole, n, map);
  }
}

QKERN_INLINE Quad<F32> plus(const Quad<F32>& a, const Quad<F32>& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}
