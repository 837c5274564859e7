// The loops that gather one pixel, or four, for each one that they make.

template <int PixelBytes>
void pick_loop(Index n, std::byte* out, const SampledRows& rows) {
  const SampledRows from = rows;  // A copy, which the stores cannot alias.
  for (Index i = 0; i < n; i = next_start(i, lanes, n)) {
    store_pixels<PixelBytes>(out + i * PixelBytes, load_pixel_pairs<PixelBytes>(from.upper, from.offsets + i)[0]);
  }
}

/// The weighted sums of two neighbours, without their last 4 bits. A lane of the first vector has channels 0 and 2 in
/// its halves, and one of the second has channels 1 and 3.
template <int Channels>
QKERN_INLINE Vectors<U16, 2> blend_neighbours(const Vectors<I32, 2>& neighbours, I32 weights) {
  Vectors<U16, 2> sums{};
  QKERN_UNROLL
  for (int c = 0; c < (Channels > 1 ? 2 : 1); ++c) {
    I32 halves = shift_right<4>(multiply_pairs(channel_pairs(neighbours, c), weights));
    if (c + 2 < Channels) {
      halves = join_halves(halves, shift_left<12>(multiply_pairs(channel_pairs(neighbours, c + 2), weights)));
    }
    sums[c] = as<U16>(halves);
  }
  return sums;
}

/// `blended` of reference.hpp. Loading, blending and storing are too long a chain for a CPU to overlap with the next,
/// so each turn stores one vector, blends the next, and loads a third.
template <int Channels, int Spacing = Channels>
void blend_loop(Index n, std::byte* out, const SampledRows& rows) {
  constexpr bool loads_first = segments > 1;  // It costs copies of registers, which only a long load repays.
  const SampledRows from = rows;
  const U16 upper_weight = as<U16>(splat_shorts(from.upper_weight));
  const U16 lower_weight = as<U16>(splat_shorts(from.lower_weight));
  auto neighbours = load_neighbours_in_order<Spacing>(from.upper, from.lower, from.offsets, from.row_bytes);
  I32 pixels = splat(0);  // The second turn replaces what the first stores.
  std::byte* to = out;
  for (Index i = 0; i < n;) {
    store_pixels<Channels>(to, pixels);
    const auto loaded = neighbours;
    const Index next = next_start(i, lanes, n);
    const std::int32_t* const offsets = from.offsets + (next < n ? next : i);
    if constexpr (loads_first)
      neighbours = load_neighbours_in_order<Spacing>(from.upper, from.lower, offsets, from.row_bytes);
    const I32 weights = load(from.weights + i);
    const Vectors<U16, 2> above = blend_neighbours<Channels>(loaded[0], weights);
    const Vectors<U16, 2> below = blend_neighbours<Channels>(loaded[1], weights);
    Vectors<U16, 2> levels{};
    QKERN_UNROLL
    for (int c = 0; c < (Channels > 1 ? 2 : 1); ++c) {
      levels[c] =
          (multiply_high(above[c], upper_weight) + multiply_high(below[c], lower_weight) + as<U16>(splat_shorts(2))) >>
          2;
    }
    pixels = as<I32>(levels[0] | levels[1] << 8);
    to = out + i * Channels;
    i = next;
    if constexpr (!loads_first) {
      if (i >= n) break;
      neighbours = load_neighbours_in_order<Spacing>(from.upper, from.lower, from.offsets + i, from.row_bytes);
    }
    QKERN_UNROLL
    for (Index k = 0; k < lanes; k += 8) {
      prefetch(from.upper, offsets[k] + from.ahead);
      prefetch(from.lower, offsets[k] + from.ahead);
    }
  }
  store_pixels<Channels>(to, pixels);
}

/// Null for a pixel of over 4 bytes.
template <int Size = 4>
SampleLoop sample_loop_of(Tag tag, ResizeMethod method, Index pixel_bytes, Index spacing) {
  if constexpr (Size > 0) {
    if (pixel_bytes != Size) return sample_loop_of<Size - 1>(tag, method, pixel_bytes, spacing);
    if (method == ResizeMethod::Blend && spacing != Size) return &blend_loop<3, 4>;
    return method == ResizeMethod::Pick ? &pick_loop<Size> : &blend_loop<Size>;
  }
  return nullptr;
}
