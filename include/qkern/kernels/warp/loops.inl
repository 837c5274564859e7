/// The weights of two neighbours, as the halves of each lane.
QKERN_INLINE I32 neighbour_weights(I32 position) {
  constexpr int whole = 1 << WarpGrid::weight_bits;
  const I32 second = shift_right<WarpPosition::fraction_bits - WarpGrid::weight_bits>(position) & splat(whole - 1);
  return shift_left<16>(second) | (splat(whole) - second);
}

/// All the offsets are found first, since a CPU is slow to load single ones from a vector that it has only just stored.
template <int Channels>
void warp_loop(const WarpFacet& warp_facet) {
  constexpr int bits = WarpPosition::fraction_bits;
  const WarpFacet facet = warp_facet;  // A copy, which the stores cannot alias.
  const Index width = rounded_up(facet.width, lanes);
  alignas(64) Vectors<std::int32_t, int{warp_side * warp_side}> offsets;
  const I32 distances = splat(Channels | facet.patch_pitch << 16);
  for (Index y = 0; y < facet.height; ++y) {
    for (Index i = 0; i < width; i += lanes) {
      const I32 pixel = zip_high_halves(load(facet.column_x + i) + splat(facet.row_x[y]),
                                        load(facet.column_y + i) + splat(facet.row_y[y]));
      store(offsets.items + y * warp_side + i, multiply_pairs(pixel, distances));
    }
  }
  static_assert(bits == 16, "the whole part of a position is the high half of its lane");
  const I32 sign = splat_bits(facet.is_signed ? 0x8080'8080 : 0);
  for (Index y = 0; y < facet.height; ++y) {
    for (Index i = 0; i < width; i += lanes) {
      const std::int32_t* at = offsets.items + y * warp_side + i;
      Vectors<I32, 2> upper = load_neighbours<Channels>(facet.patch, at);
      Vectors<I32, 2> lower = load_neighbours<Channels>(facet.patch + facet.patch_pitch, at);
      upper = {upper[0] ^ sign, upper[1] ^ sign};
      lower = {lower[0] ^ sign, lower[1] ^ sign};
      const I32 across = neighbour_weights(load(facet.column_x + i) + splat(facet.row_x[y]));
      const I32 down = neighbour_weights(load(facet.column_y + i) + splat(facet.row_y[y]));
      Quad<I32> levels{splat(0), splat(0), splat(0), splat(0)};
      QKERN_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const I32 above = shift_right<WarpGrid::dropped_bits>(multiply_pairs(channel_pairs(upper, c), across));
        const I32 below = shift_left<16 - WarpGrid::dropped_bits>(multiply_pairs(channel_pairs(lower, c), across));
        const I32 sum = multiply_pairs(join_halves(above, below), down);
        levels[c] = shift_right<WarpGrid::sum_bits>(sum + splat(1 << (WarpGrid::sum_bits - 1)));
      }
      store_pixels<Channels>(facet.out + y * facet.out_pitch + i * Channels, saturated_bytes(levels) ^ sign);
    }
  }
}

QKERN_LAZY WarpLoop warp_loop_of(Tag, Index channels) {
  if (channels <= 2) return channels == 1 ? &warp_loop<1> : &warp_loop<2>;
  return channels == 3 ? &warp_loop<3> : &warp_loop<4>;
}
