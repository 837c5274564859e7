// AVX2's overrides of the ops that split and merge channels.
//
// Each segment takes the pixels that give 16 bytes of each plane. Two or four channels go through the perfect shuffle.
// Three is coprime to the elements in a segment, so one channel never has the same place in two of the three vectors:
// blends collect it, and a byte shuffle sorts it.

/// Byte masks and shuffles for three channels, each the same in both segments.
template <Index Size>
struct ThreeChannels {
  using Table = std::array<std::array<std::uint8_t, 32>, 3>;

  Table phase{};                  // [r]: the bytes of elements whose place is r, modulo 3.
  Table sorted{};                 // [c]: where each byte of plane c lies among the pixels.
  Table scattered{};              // [c]: the inverse.
  std::array<Table, 2> raised{};  // [h][c]: half h of `sorted`, with a zero below each byte.

  constexpr ThreeChannels() {
    constexpr std::size_t size = Size;
    for (std::size_t c = 0; c < 3; ++c) {
      for (std::size_t byte = 0; byte < 32; ++byte) {
        const std::size_t own = byte % 16;
        const std::size_t place = ((own / size * 3 + c) * size + own % size) % 16;
        phase[c][byte] = own / size % 3 == c ? 0xff : 0;
        sorted[c][byte] = static_cast<std::uint8_t>(place);
        scattered[c][byte - own + place] = static_cast<std::uint8_t>(own);
        raised[own / 8][c][byte - own + own % 8 * 2] = 0x80;
        raised[own / 8][c][byte - own + own % 8 * 2 + 1] = static_cast<std::uint8_t>(place);
      }
    }
  }

  /// The places, modulo 3, of a channel's elements in one of the vectors of pixels.
  static constexpr std::size_t phase_of(int channel, int vector) {
    return to_size((channel + 2 * vector * 16 / Size) % 3);
  }
};
template <Index Size>
inline constexpr ThreeChannels<Size> three_channels;

QKERN_INLINE Bytes load_table(const std::array<std::uint8_t, 32>& table) {
  return load_bytes(reinterpret_cast<const std::byte*>(&table));
}

/// `x[1]` and `x[2]` at the places with the given phases, and `x[0]` at the rest.
template <Index Size>
QKERN_INLINE Bytes blend_thirds(const Vectors<Bytes, 3>& x, std::size_t second, std::size_t third) {
  const Bytes two = _mm256_blendv_epi8(x[0], x[1], load_table(three_channels<Size>.phase[second]));
  return _mm256_blendv_epi8(two, x[2], load_table(three_channels<Size>.phase[third]));
}

/// The planes of `plane_width` bytes. With three channels, they are not yet sorted.
template <Index Size, int Channels>
QKERN_INLINE Vectors<Bytes, Channels> collect_channels(const std::byte* pixels) {
  Vectors<Bytes, Channels> x;
  QKERN_UNROLL
  for (int k = 0; k < Channels; ++k) x[k] = load_segments(pixels + 16 * k, 16 * Channels);
  if constexpr (Channels == 3) {
    Vectors<Bytes, 3> planes;
    QKERN_UNROLL
    for (int c = 0; c < 3; ++c) {
      planes[c] = blend_thirds<Size>(x, ThreeChannels<Size>::phase_of(c, 1), ThreeChannels<Size>::phase_of(c, 2));
    }
    return planes;
  } else {
    return transposed<Size, 16 / Size>(x);
  }
}

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  Vectors<Bytes, Channels> x = collect_channels<Size, Channels>(pixels);
  QKERN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    if constexpr (Channels == 3) x[c] = select_bytes(x[c], load_table(three_channels<Size>.sorted[to_size(c)]));
    store_bytes(planes + c * plane_bytes, x[c]);
  }
}

/// Stores the first segment of each vector, and then the second of each.
template <int Count, int K = 0>
QKERN_INLINE void store_by_segment(std::byte* to, const Vectors<Bytes, Count>& x) {
  constexpr int picks = 2 * K / Count | (2 + (2 * K + 1) / Count) << 4;
  store_bytes(to + 32 * K, _mm256_permute2x128_si256(x[2 * K % Count], x[(2 * K + 1) % Count], picks));
  if constexpr (K + 1 < Count) store_by_segment<Count, K + 1>(to, x);
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  Vectors<Bytes, Channels> x;
  QKERN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    x[c] = load_bytes(planes + c * plane_bytes);
    if constexpr (Channels == 3)
      x[c] = _mm256_shuffle_epi8(x[c], load_table(three_channels<Size>.scattered[to_size(c)]));
  }
  if constexpr (Channels == 3) {
    Vectors<Bytes, 3> blended;
    QKERN_UNROLL
    for (int k = 0; k < 3; ++k) {
      blended[k] = blend_thirds<Size>(x, ThreeChannels<Size>::phase_of(1, k), ThreeChannels<Size>::phase_of(2, k));
    }
    store_by_segment(pixels, blended);
  } else {
    store_by_segment(pixels, transposed<Size, Channels>(x));
  }
}

template <int Channels>
QKERN_INLINE Vectors<Vectors<Bytes, 2>, Channels> load_raised_channels(const std::byte* pixels) {
  const Vectors<Bytes, Channels> x = collect_channels<1, Channels>(pixels);
  Vectors<Vectors<Bytes, 2>, Channels> raised;
  QKERN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    if constexpr (Channels == 3) {  // One shuffle both sorts and raises.
      raised[c] = {select_bytes(x[c], load_table(three_channels<1>.raised[0][to_size(c)])),
                   select_bytes(x[c], load_table(three_channels<1>.raised[1][to_size(c)]))};
    } else {
      raised[c] = zip<1>(Bytes{}, x[c]);
    }
  }
  return raised;
}
