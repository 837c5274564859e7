/// Byte k of each lane.
QKERN_INLINE Quad<I32> bytes_of_lanes(I32 x) {
  const I32 mask = splat(0xff);
  return {x & mask, shift_right<8>(x) & mask, shift_right<16>(x) & mask, shift_right<24>(x) & mask};
}

/// Converts `quad_lanes` pixels to planes. A lane holds four pixels and their two chroma pairs, so nothing is shuffled.
template <bool VIsFirst>
QKERN_INLINE void yuv_to_planes(std::byte* planes, const std::byte* luma, const std::byte* chroma,
                                const YuvWeights& weights) {
  const Quad<I32> y = bytes_of_lanes(as<I32>(load_bytes(luma)));
  const Quad<I32> pairs = bytes_of_lanes(as<I32>(load_bytes(chroma)));
  Vectors<Quad<I32>, 3> rgb;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 u = pairs[k / 2 * 2 + (VIsFirst ? 1 : 0)] - splat(YuvWeights::no_chroma);
    const I32 v = pairs[k / 2 * 2 + (VIsFirst ? 0 : 1)] - splat(YuvWeights::no_chroma);
    const I32 grey = multiply_code(max(y[k] - splat(weights.black), splat(0)), weights.luma) + splat(YuvWeights::half);
    const I32 green = multiply_code(u, weights.u_to_green) + multiply_code(v, weights.v_to_green);
    rgb[0][k] = shift_right<YuvWeights::fraction_bits>(grey + multiply_code(v, weights.v_to_red));
    rgb[1][k] = shift_right<YuvWeights::fraction_bits>(grey + green);
    rgb[2][k] = shift_right<YuvWeights::fraction_bits>(grey + multiply_code(u, weights.u_to_blue));
  }
  QKERN_UNROLL
  for (int c = 0; c < 3; ++c) store_pixels<4>(planes + c * plane_width, saturated_bytes(rgb[c]));
}

template <bool VIsFirst>
void yuv_loop(Index n, std::byte* rgb, const std::byte* luma, const std::byte* chroma, const YuvWeights& yuv_weights) {
  static_assert(plane_width <= least_yuv_pixels);
  const YuvWeights weights = yuv_weights;  // A copy, which the stores cannot alias.
  alignas(Bytes) Vectors<std::byte, 3 * int{plane_width}> planes;
  for (Index i = 0; i < n; i = next_start(i, plane_width, n)) {
    QKERN_UNROLL
    for (Index k = 0; k < plane_width; k += quad_lanes) {
      yuv_to_planes<VIsFirst>(planes.items + k, luma + i + k, chroma + i + k, weights);
    }
    merge_channels<1, 3>(rgb + 3 * i, planes.items, plane_width);
  }
}

QKERN_LAZY YuvLoop yuv_loop_of(Tag, bool v_is_first) { return v_is_first ? &yuv_loop<true> : &yuv_loop<false>; }
