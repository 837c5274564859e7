// AVX-512's overrides of the ops that split and merge channels. avx512_orders.hpp explains those for three.

/// The even elements of two vectors, and the odd ones.
template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> alternate(Bytes a, Bytes b) {
  return {permuted(a, b, alternate_order<Size, 0>), permuted(a, b, alternate_order<Size, 1>)};
}

/// The inverse of `alternate`.
template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> interleave(Bytes a, Bytes b) {
  return {permuted(a, b, zipped_order<Size, 0>), permuted(a, b, zipped_order<Size, 1>)};
}

/// `x[1]` and `x[2]` under their masks, and `x[0]` elsewhere.
QKERN_INLINE Bytes blend_thirds(const Vectors<Bytes, 3>& x, std::uint64_t second, std::uint64_t third) {
  return _mm512_mask_blend_epi8(third, _mm512_mask_blend_epi8(second, x[0], x[1]), x[2]);
}

/// One of three channels, not yet sorted.
template <Index Size, int Channel>
QKERN_INLINE Bytes collect_channel(const Vectors<Bytes, 3>& pixels) {
  return blend_thirds(pixels, channel_mask<Size, Channel, 1>, channel_mask<Size, Channel, 2>);
}

template <int Count>
QKERN_INLINE Vectors<Bytes, Count> load_vectors(const std::byte* first, Index stride) {
  Vectors<Bytes, Count> x;
  QKERN_UNROLL
  for (int k = 0; k < Count; ++k) x[k] = load_bytes(first + k * stride);
  return x;
}

template <int Count>
QKERN_INLINE void store_vectors(std::byte* first, Index stride, const Vectors<Bytes, Count>& x) {
  QKERN_UNROLL
  for (int k = 0; k < Count; ++k) store_bytes(first + k * stride, x[k]);
}

template <Index Size, int Channels>
QKERN_INLINE Vectors<Bytes, Channels> load_planes(const std::byte* pixels) {
  const Vectors<Bytes, Channels> x = load_vectors<Channels>(pixels, plane_width);
  if constexpr (Channels == 2) {
    return alternate<Size>(x[0], x[1]);
  } else if constexpr (Channels == 3) {
    return {permuted(collect_channel<Size, 0>(x), sorted_order<Size, 0>),
            permuted(collect_channel<Size, 1>(x), sorted_order<Size, 1>),
            permuted(collect_channel<Size, 2>(x), sorted_order<Size, 2>)};
  } else {
    const Vectors<Bytes, 2> first = alternate<Size>(x[0], x[1]);
    const Vectors<Bytes, 2> second = alternate<Size>(x[2], x[3]);
    const Vectors<Bytes, 2> even = alternate<Size>(first[0], second[0]);
    const Vectors<Bytes, 2> odd = alternate<Size>(first[1], second[1]);
    return {even[0], odd[0], even[1], odd[1]};
  }
}

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  store_vectors(planes, plane_bytes, load_planes<Size, Channels>(pixels));
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  Vectors<Bytes, Channels> x = load_vectors<Channels>(planes, plane_bytes);
  if constexpr (Channels == 2) {
    x = interleave<Size>(x[0], x[1]);
  } else if constexpr (Channels == 3) {
    const Vectors<Bytes, 3> placed{permuted(x[0], scattered_order<Size, 0>), permuted(x[1], scattered_order<Size, 1>),
                                   permuted(x[2], scattered_order<Size, 2>)};
    x = {blend_thirds(placed, channel_mask<Size, 1, 0>, channel_mask<Size, 2, 0>),
         blend_thirds(placed, channel_mask<Size, 1, 1>, channel_mask<Size, 2, 1>),
         blend_thirds(placed, channel_mask<Size, 1, 2>, channel_mask<Size, 2, 2>)};
  } else {
    const Vectors<Bytes, 2> even = interleave<Size>(x[0], x[2]);
    const Vectors<Bytes, 2> odd = interleave<Size>(x[1], x[3]);
    const Vectors<Bytes, 2> first = interleave<Size>(even[0], odd[0]);
    const Vectors<Bytes, 2> second = interleave<Size>(even[1], odd[1]);
    x = {first[0], first[1], second[0], second[1]};
  }
  store_vectors(pixels, plane_width, x);
}

/// A permute that zeroes every other byte both sorts and raises.
template <int Channel>
QKERN_INLINE Vectors<Bytes, 2> raise_channel(const Vectors<Bytes, 3>& pixels) {
  constexpr std::uint64_t high_bytes = 0xaaaa'aaaa'aaaa'aaaa;
  const Bytes x = collect_channel<1, Channel>(pixels);
  return {_mm512_maskz_permutexvar_epi8(high_bytes, load_bytes(&raised_order<Channel, 0>), x),
          _mm512_maskz_permutexvar_epi8(high_bytes, load_bytes(&raised_order<Channel, 1>), x)};
}

template <int Channels>
  requires(Channels == 3)
QKERN_INLINE Vectors<Vectors<Bytes, 2>, 3> load_raised_channels(const std::byte* pixels) {
  const Vectors<Bytes, 3> x = load_vectors<3>(pixels, plane_width);
  return {raise_channel<0>(x), raise_channel<1>(x), raise_channel<2>(x)};
}
