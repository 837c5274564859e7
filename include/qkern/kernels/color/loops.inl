// A lane holds two neighbouring pixels in its halves, and one holds the pair of chroma that they share.

/// `store_rgb` of reference.hpp, with the constants gathered. The first chroma sample tints the first plane, and the
/// second the third, so swapping U and V only swaps the planes.
template <bool HasBytes>
struct YuvMixer {
  std::int32_t luma;
  Quad<std::int32_t> tints;  // First to the first plane, first and second to green, and second to the third plane.
  Vectors<I32, 3> offsets;
  I16 least_luma;

  QKERN_INLINE YuvMixer(const YuvWeights& w, bool v_is_first)
      : luma(w.luma),
        tints(v_is_first ? Quad<std::int32_t>{w.v_to_red, w.v_to_green, w.u_to_green, w.u_to_blue}
                         : Quad<std::int32_t>{w.u_to_blue, w.u_to_green, w.v_to_green, w.v_to_red}),
        least_luma(splat_shorts(w.least_luma)) {
    const std::int32_t base = YuvWeights::half - w.black * w.luma;
    offsets = {splat(base - w.no_chroma * tints[0]), splat(base - w.no_chroma * (tints[1] + tints[2])),
               splat(base - w.no_chroma * tints[3])};
  }

  QKERN_INLINE static I32 times(I32 samples, std::int32_t weight) {
    return HasBytes ? multiply_code(samples, weight) : samples * splat(weight);
  }

  [[nodiscard]] QKERN_INLINE Vectors<I32, 3> tints_of(I32 pairs) const {
    const I32 first = pairs & splat(0xffff);
    const I32 second = shift_right<16>(pairs);
    return {times(first, tints[0]) + offsets[0], times(first, tints[1]) + times(second, tints[2]) + offsets[1],
            times(second, tints[3]) + offsets[2]};
  }

  /// The levels of the three planes, not yet clamped.
  [[nodiscard]] QKERN_INLINE Vectors<I16, 3> mix(I32 pixels, const Vectors<I32, 3>& even_tints,
                                                 const Vectors<I32, 3>& odd_tints) const {
    const I32 both = as<I32>(max(as<I16>(pixels), least_luma));
    const I32 even = times(both & splat(0xffff), luma);
    const I32 odd = times(shift_right<16>(both), luma);
    Vectors<I16, 3> levels;
    QKERN_UNROLL
    for (int c = 0; c < 3; ++c) {
      levels[c] = shift_shorts_right<YuvWeights::fraction_bits - 16>(
          as<I16>(zip_high_halves(even + even_tints[c], odd + odd_tints[c])));
    }
    return levels;
  }
};

/// `quad_lanes` samples in 16-bit lanes, in the order that `pack_bytes` undoes.
template <bool HasBytes>
QKERN_INLINE Vectors<Bytes, 2> load_samples(const std::byte* row, Index i, int shift, std::int32_t mask) {
  if constexpr (HasBytes) return zip<1>(load_bytes(row + i), Bytes{});
  Vectors<Bytes, 2> samples = load_alternate_segments(row + 2 * i);
  QKERN_UNROLL
  for (int k = 0; k < 2; ++k) samples[k] = as<Bytes>((as<U16>(samples[k]) >> shift) & as<U16>(splat_shorts(mask)));
  return samples;
}

template <YuvLayout Layout>
void yuv_loop(Index n, std::byte* rgb, const YuvRow& yuv_row) {
  constexpr bool has_bytes = Layout != YuvLayout::Shorts;
  static_assert(plane_width <= chunk);
  const YuvRow row = yuv_row;  // A copy, which the stores cannot alias.
  const YuvMixer<has_bytes> mixer(*row.weights, row.v_is_first);
  const Index first_plane = row.v_is_first ? 0 : 2 * plane_width;
  alignas(Bytes) Vectors<std::byte, 3 * int{plane_width}> planes;
  for (Index start = 0; start < n; start = next_start(start, plane_width, n)) {
    QKERN_UNROLL
    for (Index k = 0; k < plane_width; k += quad_lanes) {
      const Index i = start + k;
      const Vectors<Bytes, 2> luma = load_samples<has_bytes>(row.luma, i, row.luma_shift, row.mask);
      Vectors<Vectors<I16, 3>, 2> levels;
      if constexpr (Layout == YuvLayout::Unshared) {
        const Vectors<Bytes, 2> chroma = load_alternate_segments(row.chroma + 2 * i);
        QKERN_UNROLL
        for (int half = 0; half < 2; ++half) {
          const U16 pairs = as<U16>(chroma[half]);
          const I32 first = as<I32>(pairs & as<U16>(splat_shorts(0xff)));
          const I32 second = as<I32>(pairs >> 8);
          levels[half] = mixer.mix(as<I32>(luma[half]), mixer.tints_of(join_halves(first, shift_left<16>(second))),
                                   mixer.tints_of(zip_high_halves(first, second)));
        }
      } else {
        const Vectors<Bytes, 2> chroma = load_samples<has_bytes>(row.chroma, i, row.chroma_shift, row.mask);
        QKERN_UNROLL
        for (int half = 0; half < 2; ++half) {
          const Vectors<I32, 3> tints = mixer.tints_of(as<I32>(chroma[half]));
          levels[half] = mixer.mix(as<I32>(luma[half]), tints, tints);
        }
      }
      store_bytes(planes.items + first_plane + k, pack_bytes<std::uint8_t>(levels[0][0], levels[1][0]));
      store_bytes(planes.items + plane_width + k, pack_bytes<std::uint8_t>(levels[0][1], levels[1][1]));
      store_bytes(planes.items + 2 * plane_width - first_plane + k,
                  pack_bytes<std::uint8_t>(levels[0][2], levels[1][2]));
    }
    merge_channels<1, 3>(rgb + 3 * start, planes.items, plane_width);
  }
}

QKERN_LAZY YuvLoop yuv_loop_of(Tag, YuvLayout layout) {
  if (layout == YuvLayout::Bytes) return &yuv_loop<YuvLayout::Bytes>;
  return layout == YuvLayout::Shorts ? &yuv_loop<YuvLayout::Shorts> : &yuv_loop<YuvLayout::Unshared>;
}
