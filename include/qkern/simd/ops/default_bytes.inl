// Default ops that reorder bytes.

/// In each segment, byte i of the result is byte `order[i]` of `x`. The order's values are under 16.
QKERN_DEFAULT Bytes select_bytes(Bytes x, Bytes order, Default...) {
  const auto values = lanes_of<std::uint8_t>(x);
  auto result = lanes_of<std::uint8_t>(order);
  for (int k = 0; k < 4 * lanes; ++k) result[k] = values[k / 16 * 16 + result[k]];
  return as<Bytes>(result);
}

/// The same across the whole vector.
QKERN_DEFAULT Bytes permute_bytes(Bytes x, Bytes order, Default...) {
  const auto values = lanes_of<std::uint8_t>(x);
  auto result = lanes_of<std::uint8_t>(order);
  for (int k = 0; k < 4 * lanes; ++k) result[k] = values[result[k] % int{4 * lanes}];
  return as<Bytes>(result);
}

/// `to[i] = from[order[i]]` for each bit i of `written`. It touches no other byte: `read` has a bit for each source.
QKERN_DEFAULT void move_bytes(std::byte* to, std::uint64_t written, const std::byte* from, std::uint64_t /*read*/,
                              Bytes order, Default...) {
  const auto sources = lanes_of<std::uint8_t>(order);
  for (int k = 0; k < 4 * lanes; ++k) {
    if ((written >> k & 1) != 0) to[k] = from[sources[k]];
  }
}

/// `load_bytes` for a vector that is used twice, which a compiler would otherwise load twice.
QKERN_DEFAULT Bytes load_once(const void* from, Default...) { return load_bytes(from); }

/// The even segments of two vectors' worth of bytes, and the odd ones.
QKERN_DEFAULT Vectors<Bytes, 2> load_alternate_segments(const std::byte* first, Default...) {
  return {load_segments(first, 2 * segment_bytes), load_segments(first + segment_bytes, 2 * segment_bytes)};
}

/// `load_segments` for each segment of a vector's worth of bytes: vector j has segment j of rows `stride` apart.
QKERN_DEFAULT Vectors<Bytes, segments> load_segment_columns(const std::byte* first, Index stride, Default...) {
  Vectors<Bytes, segments> columns;
  QKERN_UNROLL
  for (int j = 0; j < segments; ++j) columns[j] = load_segments(first + j * segment_bytes, stride);
  return columns;
}

/// Where a vector has four segments: segment j of vector i becomes segment i of vector j.
QKERN_DEFAULT Quad<Bytes> transposed_segments(const Quad<Bytes>& x, Default...) {
  Quad<Bytes> result;
  const auto* const first = reinterpret_cast<const std::byte*>(x.items);
  for (int j = 0; j < 4; ++j) result[j] = load_segments(first + j % segments * segment_bytes, sizeof(Bytes));
  return result;
}

/// Looks a multiple of `chunk` bytes up in a table of 256.
QKERN_DEFAULT void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table, Default...) {
  QKERN_UNROLL
  for (Index i = 0; i < n; ++i) to[i] = table[static_cast<std::size_t>(from[i])];
}

/// The inverse of `zip`.
template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> unzip(Bytes a, Bytes b) {
  if constexpr (Size == 1) {
    const U16 low = as<U16>(splat_shorts(0xff));
    return {pack_bytes<std::uint8_t>(as<I16>(as<U16>(a) & low), as<I16>(as<U16>(b) & low)),
            pack_bytes<std::uint8_t>(as<I16>(as<U16>(a) >> 8), as<I16>(as<U16>(b) >> 8))};
  } else {
    return transposed<Size, 16 / Size>(Vectors<Bytes, 2>{a, b});
  }
}

// The next two move `plane_width` bytes of each of 2 to 4 planes. They go through the perfect shuffle, 32 bytes of each
// plane at a time, and use one segment of each vector. So a wide target does well to override them.

template <Index Size, int Channels, class... Default>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes, Default...) {
  for (Index done = 0; done < plane_width; done += 32, planes += 32, pixels += 32 * Channels) {
    Vectors<Bytes, 2 * Channels> x;
    QKERN_UNROLL
    for (int k = 0; k < 2 * Channels; ++k) x[k] = load_segments(pixels + 16 * k, 0);
    for (Index rows = 32 / Size; rows > 1; rows /= 2) x = shuffle<Size>(x);
    QKERN_UNROLL
    for (int k = 0; k < 2 * Channels; ++k) store_segment(planes + k / 2 * plane_bytes + k % 2 * 16, x[k], 0);
  }
}

template <Index Size, int Channels, class... Default>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes, Default...) {
  for (Index done = 0; done < plane_width; done += 32, planes += 32, pixels += 32 * Channels) {
    Vectors<Bytes, 2 * Channels> x;
    QKERN_UNROLL
    for (int k = 0; k < 2 * Channels; ++k) x[k] = load_segments(planes + k / 2 * plane_bytes + k % 2 * 16, 0);
    if constexpr (Channels != 3) {
      x = transposed<Size, Channels>(x);
    } else {  // Three is no power of two, so undo the shuffles of split_channels instead.
      for (Index rows = 32 / Size; rows > 1; rows /= 2) {
        const Vectors<Bytes, 2> a = unzip<Size>(x[0], x[1]);
        const Vectors<Bytes, 2> b = unzip<Size>(x[2], x[3]);
        const Vectors<Bytes, 2> c = unzip<Size>(x[4], x[5]);
        x = {a[0], b[0], c[0], a[1], b[1], c[1]};
      }
    }
    QKERN_UNROLL
    for (int k = 0; k < 2 * Channels; ++k) store_segment(pixels + 16 * k, x[k], 0);
  }
}

/// `split_channels` of bytes, with each byte in the top of a 16-bit lane. It gives plane after plane, as pairs of
/// vectors in the order that `pack_bytes` undoes.
template <int Channels, class... Default>
QKERN_INLINE auto load_raised_channels(const std::byte* pixels, Default...) {
  constexpr int quads = plane_width / quad_lanes;
  Vectors<std::byte, Channels* int{plane_width}> planes;  // Its offsets are constants, so it stays in registers.
  split_channels<1, Channels>(planes.items, pixels, plane_width);
  Vectors<Vectors<Bytes, 2>, Channels * quads> raised;
  QKERN_UNROLL
  for (int k = 0; k < Channels * quads; ++k) raised[k] = zip<1>(Bytes{}, load_bytes(planes.items + k * quad_lanes));
  return raised;
}

/// For each lane, the 4 bytes at an offset into a row, and the 4 that start `Size` bytes later. It reads 8 in all.
template <int Size, class... Default>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const std::int32_t* offsets, Default...) {
  Vectors<Vectors<std::int32_t, lanes>, 2> pixels;
  for (int k = 0; k < lanes; ++k) {
    std::memcpy(&pixels[0][k], row + offsets[k], 4);
    std::memcpy(&pixels[1][k], row + offsets[k] + Size, 4);
  }
  return {load(pixels[0].items), load(pixels[1].items)};
}

/// The same pixels, regrouped: a lane of the first vector has bytes 0 and 1 of each, and one of the second has 2 and 3.
template <int Size, class... Default>
QKERN_INLINE Vectors<I32, 2> load_neighbours(const std::byte* row, const std::int32_t* offsets, Default...) {
  const Vectors<I32, 2> pixels = load_pixel_pairs<Size>(row, offsets);
  return {join_halves(pixels[0], shift_left<16>(pixels[1])), zip_high_halves(pixels[0], pixels[1])};
}

/// `load_neighbours` of two rows, at offsets that never decrease. It may read any of their first `row_bytes`.
template <int Size, class... Default>
QKERN_INLINE Vectors<Vectors<I32, 2>, 2> load_neighbours_in_order(const std::byte* upper, const std::byte* lower,
                                                                  const std::int32_t* offsets, Index /*row_bytes*/,
                                                                  Default...) {
  return {load_neighbours<Size>(upper, offsets), load_neighbours<Size>(lower, offsets)};
}

/// Gives each of the first four 3-byte pixels of a segment a lane, whose last byte is the next pixel's first.
QKERN_DEFAULT Bytes spread_pixels(Bytes x, Default...) {
  static constexpr Vectors<std::uint8_t, 16> order{0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12};
  return select_bytes(x, load_segments(reinterpret_cast<const std::byte*>(order.items), 0));
}

/// Stores the first `Size` bytes of each lane, with no gaps.
template <int Size, class... Default>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels, Default...) {
  const auto values = lanes_of<std::int32_t>(pixels);
  for (int k = 0; k < lanes; ++k) std::memcpy(to + k * Size, &values[k], Size);
}

/// Byte k of each lane is that lane of `x[k]`, clamped to 0..255.
QKERN_DEFAULT I32 saturated_bytes(const Quad<I32>& x, Default...) {
  const Vectors<Bytes, 2> planes = {pack_bytes<std::uint8_t>(pack_shorts(x[0], x[1]), I16{}),
                                    pack_bytes<std::uint8_t>(pack_shorts(x[2], x[3]), I16{})};
  const Bytes pairs = zip<1>(planes[0], planes[1])[0];  // Of vectors 0 and 2, and then of 1 and 3.
  return as<I32>(zip<1>(pairs, as<Bytes>(exchanged<2>(as<F32>(pairs))))[0]);
}
