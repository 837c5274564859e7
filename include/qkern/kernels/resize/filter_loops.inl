// The loops that weight any number of taps.

/// The codes that share a lane: bytes where the target can multiply those, and else 16-bit halves.
inline constexpr int taps_per_word = Tag::multiplies_bytes ? 4 : 2;

/// The parts of weights that have up to 16 bits, or if `IsLong` up to 24.
template <bool IsLong>
inline constexpr int weight_parts = taps_per_word / 2 + (IsLong ? 1 : 0);

/// Sums of levels times weights in fixed point, for `Count` vectors. Each part of the weights has sums of its own.
template <int Count, int Parts>
struct FixedSums {
  Vectors<Vectors<I32, Count>, Parts> sums;

  QKERN_INLINE explicit FixedSums(I32 half) {
    QKERN_UNROLL
    for (int k = 0; k < Count * Parts; ++k) sums[k / Count][k % Count] = k < Count ? half : splat(0);
  }

  QKERN_INLINE void add(int k, I32 levels, const std::int32_t* weights) {
    QKERN_UNROLL
    for (int part = 0; part < Parts; ++part) {
      if constexpr (Tag::multiplies_bytes) {
        sums[part][k] = add_byte_products(sums[part][k], levels, splat(weights[part]));
      } else {
        sums[part][k] = add_pair_products(sums[part][k], levels, splat(weights[part]));
      }
    }
  }

  QKERN_INLINE void add_sheaf(const std::int32_t* sheaf, const std::int32_t* weights) {
    QKERN_UNROLL
    for (int k = 0; k < Count; ++k) add(k, load(sheaf + k * lanes), weights);
  }

  /// Not yet clamped. Those beyond `Count` are 0.
  [[nodiscard]] QKERN_INLINE Quad<I32> levels(int bits) const {
    Quad<I32> result{splat(0), splat(0), splat(0), splat(0)};
    QKERN_UNROLL
    for (int k = 0; k < Count; ++k) {
      I32 total = sums[Parts - 1][k];
      QKERN_UNROLL
      for (int part = Parts - 2; part >= 0; --part) {
        const I32 higher = shift_left<part_bits>(total);
        // The last part is negated, as `WeightFormat` says.
        total = Tag::multiplies_bytes && part == Parts - 2 ? sums[part][k] - higher : sums[part][k] + higher;
      }
      result[k] = shift_right_by(total, bits);
    }
    return result;
  }
};

/// A vector of bytes from each of `taps_per_word` rows, with the rows of a column in one lane.
QKERN_INLINE Quad<Bytes> load_columns(const std::byte* const* rows, Index i) {
  const Vectors<Bytes, 2> upper = zip<1>(load_bytes(rows[0] + i), load_bytes(rows[1] + i));
  if constexpr (Tag::multiplies_bytes) {
    const Vectors<Bytes, 2> lower = zip<1>(load_bytes(rows[2] + i), load_bytes(rows[3] + i));
    return {zip<2>(upper[0], lower[0])[0], zip<2>(upper[0], lower[0])[1], zip<2>(upper[1], lower[1])[0],
            zip<2>(upper[1], lower[1])[1]};
  } else {
    return {zip<1>(upper[0], Bytes{})[0], zip<1>(upper[0], Bytes{})[1], zip<1>(upper[1], Bytes{})[0],
            zip<1>(upper[1], Bytes{})[1]};
  }
}

template <int Parts>
void filter_code_rows_loop(Index n, std::byte* out, const std::byte* const* rows, Index count,
                           const std::int32_t* weights, int bits) {
  const I32 half = splat(1 << (bits - 1));
  for (Index i = 0; i < n; i = next_start(i, quad_lanes, n)) {
    FixedSums<4, Parts> sums(half);
    const std::int32_t* weight = weights;
    for (Index k = 0; k < count; k += taps_per_word, weight += Parts) {
      const Quad<Bytes> columns = load_columns(rows + k, i);
      QKERN_UNROLL
      for (int q = 0; q < 4; ++q) sums.add(q, as<I32>(columns[q]), weight);
    }
    const Shorts shorts = pack_shorts(sums.levels(bits));
    store_bytes(out + i, pack_bytes<std::uint8_t>(shorts[0], shorts[1]));
  }
}

/// Writes `Count` vectors from byte `i`.
template <int Count>
QKERN_INLINE void filter_real_rows(Index i, std::byte* out, const std::byte* const* rows, Index count,
                                   const std::int32_t* weights) {
  Vectors<F32, Count> sums;
  QKERN_UNROLL
  for (int part = 0; part < Count; ++part) sums[part] = splat(-0.0f);
  for (Index k = 0; k < count; ++k) {
    const F32 weight = as_float(splat(weights[k]));
    QKERN_UNROLL
    for (int part = 0; part < Count; ++part)
      sums[part] = sums[part] + rounded_product(weight, as<F32>(load_bytes(rows[k] + i + part * quad_lanes)));
  }
  QKERN_UNROLL
  for (int part = 0; part < Count; ++part) store_bytes(out + i + part * quad_lanes, as<Bytes>(sums[part]));
}

QKERN_LAZY void filter_real_rows_loop(Index n, std::byte* out, const std::byte* const* rows, Index count,
                                      const std::int32_t* weights, int /*bits*/) {
  Index i = 0;
  for (; i + 4 * quad_lanes <= n; i += 4 * quad_lanes) filter_real_rows<4>(i, out, rows, count, weights);
  for (; i < n; i += quad_lanes) filter_real_rows<1>(lesser(i, n - quad_lanes), out, rows, count, weights);
}

QKERN_LAZY void spread_reals_loop(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch) {
  for (Index i = 0; i < n; i += 4) {
    const Quad<Bytes> words = load_brick<4>(rows + 4 * i, pitch);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) store(sheaves + (i + k) * lanes, as<I32>(words[k]));
  }
}

/// For `select_bytes`: each 4 bytes of a segment take one channel of four pixels, channel after channel. The even bytes
/// take the first two pixels, and the odd bytes the other two. The pixels lie `Spacing` bytes apart.
template <int Channels, int Spacing>
inline constexpr auto sorted_by_channel = [] {
  std::array<std::byte, segment_bytes> order{};
  for (std::size_t k = 0; k < order.size(); ++k) {
    const std::size_t word = k / 4;
    const std::size_t pixel = word / Channels * 4 + k % 2 * 2 + k % 4 / 2;
    order[k] = static_cast<std::byte>((pixel * Spacing + word % Channels) % order.size());
  }
  return order;
}();

/// A `SpreadLoop` for sheaves of two pixels.
template <int Channels, int Spacing>
void spread_codes_loop(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch) {
  constexpr int pixels = 4 / Channels * 4;  // That a segment holds, in whole fours.
  const Bytes order = load_segments(sorted_by_channel<Channels, Spacing>.data(), 0);
  for (const std::byte* end = rows + n * Spacing; rows != end;
       rows += pixels * Spacing, sheaves += pixels / 2 * Channels * lanes) {
    Quad<Bytes> x;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = select_bytes(load_segments(rows + k * pitch, 4 * pitch), order);
    x = transposed<4, 4>(x);
    QKERN_UNROLL
    for (int k = 0; k < pixels / 4 * Channels; ++k) {
      std::int32_t* to = sheaves + (k / Channels * 2 * Channels + k % Channels) * lanes;
      store(to, as<I32>(x[k]) & splat(0x00ff'00ff));
      store(to + Channels * lanes, as<I32>(as<U16>(x[k]) >> 8));
    }
  }
}

/// For `permute_bytes`: each segment takes the next pixels, and each 4 bytes of it take one channel of four of them.
template <int Channels, int Spacing>
inline constexpr auto fours_by_channel = [] {
  std::array<std::byte, sizeof(Bytes)> order{};
  constexpr std::size_t fours = 4 / Channels;  // In a segment.
  for (std::size_t k = 0; k < order.size(); ++k) {
    const std::size_t word = k / 4 % 4;
    const std::size_t pixel = (k / segment_bytes * fours + word / Channels) * 4 + k % 4;
    order[k] = static_cast<std::byte>((pixel * Spacing + word % Channels) % order.size());
  }
  return order;
}();

/// A `SpreadLoop` for sheaves of four pixels. It reads a whole vector of each row, and transposes the words of all of
/// them.
template <int Channels, int Spacing>
void spread_bytes_loop(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch) {
  constexpr int words = 4 / Channels * Channels;  // Those of a segment that hold pixels.
  constexpr int pixels = segments * 4 * words / Channels;
  const Bytes order = load_bytes(fours_by_channel<Channels, Spacing>.data());
  for (const std::byte* end = rows + n * Spacing; rows != end;
       rows += pixels * Spacing, sheaves += segments * words * lanes) {
    Quad<Quad<Bytes>> x;  // By four rows, and then by word.
    const std::byte* row = rows;
    QKERN_UNROLL
    for (int k = 0; k < 16; ++k, row = advanced(row, pitch)) {
      x[k / 4][k % 4] = permute_bytes(load_bytes(row), order);
      if (k % 4 == 3) x[k / 4] = transposed<4, 4>(x[k / 4]);
    }
    QKERN_UNROLL
    for (int word = 0; word < words; ++word) {
      const Quad<Bytes> by_segment = transposed_segments({x[0][word], x[1][word], x[2][word], x[3][word]});
      QKERN_UNROLL
      for (int j = 0; j < 4; ++j) store(sheaves + (j * words + word) * lanes, as<I32>(by_segment[j]));
    }
  }
}

/// A `SpreadLoop` for a target with no byte shuffle: it splits the rows into planes first.
template <int Channels>
void spread_planes_loop(Index n, std::int32_t* sheaves, const std::byte* rows, Index pitch) {
  constexpr Index plane_bytes = lanes * plane_width;
  alignas(64) Vectors<std::byte, Channels* int{plane_bytes}> planes;
  for (Index i = 0; i < n; i += plane_width) {
    for (Index r = 0; r < lanes; ++r) {
      if constexpr (Channels == 1) {
        copy_vectors<plane_width>(planes.items + r * plane_width, rows + r * pitch + i);
      } else {
        split_channels<1, Channels>(planes.items + r * plane_width, rows + r * pitch + i * Channels, plane_bytes);
      }
    }
    for (Index part = 0; part < plane_width; part += segment_bytes, sheaves += 8 * Channels * lanes) {
      for (int c = 0; c < Channels; ++c) {
        const Quad<Bytes> x = load_rows<4>(planes.items + c * plane_bytes + part, plane_width);
        QKERN_UNROLL
        for (int half = 0; half < 2; ++half) {
          Quad<Bytes> pairs;
          QKERN_UNROLL
          for (int k = 0; k < 4; ++k) pairs[k] = zip<1>(x[k], Bytes{})[half];
          pairs = transposed<4, 4>(pairs);
          QKERN_UNROLL
          for (int k = 0; k < 4; ++k) store(sheaves + ((4 * half + k) * Channels + c) * lanes, as<I32>(pairs[k]));
        }
      }
    }
  }
}

/// Transposes `count` vectors back into rows, and keeps the first `Size` bytes of each lane.
template <int Size>
QKERN_NOINLINE void store_square(std::byte* to, Index stride, std::int32_t* square, Index count) {
  for (; count < lanes; ++count) store(square + count * lanes, splat(0));
  for (Index r = 0; r < lanes; r += 4) {
    const Quad<Bytes> rows = load_brick<4>(reinterpret_cast<const std::byte*>(square + r), 4 * lanes);
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k, to += stride) store_pixels<Size>(to, as<I32>(rows[k]));
  }
}

/// Fetches a part of what a job will need next, so that the memory works while the arithmetic does.
QKERN_INLINE void fetch_ahead(const ColumnJob& job, Index pixels_done, Index& fetched) {
  for (; fetched < pixels_done * job.bytes_per_pixel; fetched += cache_line) {
    QKERN_UNROLL
    for (Index r = 0; r < lanes; ++r) prefetch(job.rows, job.next_offset + fetched + r * job.pitch);
  }
}

/// One output pixel of each row.
template <int Channels, int Parts>
QKERN_INLINE I32 filtered_pixels(const std::int32_t* sheaf, Index taps, const std::int32_t* weight, I32 half,
                                 int bits) {
  constexpr int at_once = 4 / taps_per_word;  // Sheaves.
  FixedSums<Channels, Parts> sums(half);
  for (; taps > 4 - taps_per_word; taps -= 4, sheaf += at_once * Channels * lanes, weight += at_once * Parts) {
    QKERN_UNROLL
    for (int k = 0; k < at_once; ++k) sums.add_sheaf(sheaf + k * Channels * lanes, weight + k * Parts);
  }
  if (at_once > 1 && taps > 0) sums.add_sheaf(sheaf, weight);
  return saturated_bytes(sums.levels(bits));
}

template <int Channels, int Parts>
void filter_code_columns_loop(const ColumnJob& job) {
  const I32 half = splat(1 << (job.bits - 1));
  const int bits = job.bits;  // Copies, which the stores cannot alias.
  const std::int32_t* const sheaves = job.sheaves;
  const Index first = job.ranges->first;
  const Index words_per_pixel = job.words_per_pixel;
  const TapRange* range = job.ranges;
  const std::int32_t* weights = job.weights;
  alignas(64) Vectors<std::int32_t, int{lanes * lanes}> square;
  for (Index i = 0, fetched = 0; i < job.out.count; i += lanes) {
    const Index n = lesser(lanes, job.out.count - i);
    for (Index k = 0; k < n; ++k, ++range, weights += words_per_pixel) {
      if (k % 4 == 0) fetch_ahead(job, i + k + 4, fetched);
      const std::int32_t* sheaf = sheaves + (range->first - first) * (Channels * lanes / taps_per_word);
      store(square.items + k * lanes, filtered_pixels<Channels, Parts>(sheaf, range->count, weights, half, bits));
    }
    store_square<Channels>(job.out.start + i * Channels, job.out.stride, square.items, n);
  }
}

QKERN_LAZY void filter_real_columns_loop(const ColumnJob& column_job) {
  const ColumnJob job = column_job;
  const Index sheaf_length = job.channels * lanes;
  Index fetched = 0;
  alignas(64) Vectors<std::int32_t, int{lanes * lanes}> square;
  for (Index i = 0, element = 0; i < job.out.count; ++i) {
    fetch_ahead(job, i + 1, fetched);
    const std::int32_t* weights = job.weights + i * job.words_per_pixel;
    for (Index c = 0; c < job.channels; ++c, ++element) {
      const std::int32_t* sheaf = job.sheaves + (job.ranges[i].first - job.ranges->first) * sheaf_length + c * lanes;
      F32 sum = splat(-0.0f);
      for (Index k = 0; k < job.ranges[i].count; ++k)
        sum = sum + rounded_product(as_float(splat(weights[k])), as_float(load(sheaf + k * sheaf_length)));
      const Index place = element & (lanes - 1);
      store(square.items + place * lanes, as_bits(sum));
      if (place == lanes - 1 || element + 1 == job.out.count * job.channels) {
        store_square<4>(job.out.start + (element - place) * 4, job.out.stride, square.items, place + 1);
      }
    }
  }
}

template <int Channels, int Spacing>
constexpr SpreadLoop spread_loop() {
  if constexpr (Tag::multiplies_bytes) {
    return &spread_bytes_loop<Channels, Spacing>;
  } else if constexpr (Tag::selects_bytes_fast) {
    return &spread_codes_loop<Channels, Spacing>;
  } else if constexpr (Spacing == Channels) {
    return &spread_planes_loop<Channels>;
  } else {
    return nullptr;
  }
}

template <int Channels, int Parts>
constexpr FilterLoops code_filter_loops() {
  FilterLoops loops{lanes,
                    plane_width,
                    {taps_per_word, Parts},
                    &weigh_loop<>,
                    spread_loop<Channels, Channels>(),
                    &filter_code_columns_loop<Channels, Parts>,
                    &filter_code_rows_loop<Parts>};
  if constexpr (Channels == 3) loops.spread_spaced = spread_loop<3, 4>();
  return loops;
}

/// For 1 to 4 channels. Long weights serve for short ones too, only more slowly.
template <int Channels = 4>
FilterLoops code_filter_loops_of(Tag tag, Index channels, [[maybe_unused]] bool has_long_weights) {
  if constexpr (Channels > 1) {
    if (channels < Channels) return code_filter_loops_of<Channels - 1>(tag, channels, has_long_weights);
  }
  if constexpr (!Tag::is_compact) {
    if (!has_long_weights) return code_filter_loops<Channels, weight_parts<false>>();
  }
  return code_filter_loops<Channels, weight_parts<true>>();
}

QKERN_LAZY FilterLoops real_filter_loops_of(Tag) {
  return {lanes,
          plane_width,
          {.is_real = true},
          &weigh_loop<>,
          &spread_reals_loop<>,
          &filter_real_columns_loop<>,
          &filter_real_rows_loop<>};
}
