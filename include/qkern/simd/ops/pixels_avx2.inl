// AVX2's ops on lanes that each hold a pixel.

QKERN_INLINE I32 load_lanes(const std::byte* from) {
  return as_bits(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}

QKERN_INLINE I32 add_halves(I32 a, I32 b) { return as_bits(_mm256_add_epi16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 subtract_halves(I32 a, I32 b) { return as_bits(_mm256_sub_epi16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 multiply_high_halves(I32 a, I32 b) { return as_bits(_mm256_mulhi_epu16(as_bytes(a), as_bytes(b))); }
template <int Bits>
QKERN_INLINE I32 shift_halves_left(I32 x) {
  return as_bits(_mm256_slli_epi16(as_bytes(x), Bits));
}
template <int Bits>
QKERN_INLINE I32 shift_halves_right(I32 x) {
  return as_bits(_mm256_srli_epi16(as_bytes(x), Bits));
}

QKERN_INLINE I32 multiply_code(I32 x, std::int32_t factor) { return x * splat(factor); }

QKERN_INLINE Bytes shuffle_segments(Bytes x, __m128i order) {
  return _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(order));
}

QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  const Bytes bytes = pack_bytes<std::uint8_t>(pack_halves(x[0], x[1]), pack_halves(x[2], x[3]));
  return as_bits(shuffle_segments(bytes, _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)));
}

/// Windows 0, 1, 4 and 5. A broadcast is a plain load, and blends are cheaper than inserts or a gather.
QKERN_INLINE Bytes load_windows(const std::byte* row, const Index* offsets) {
  Quad<Bytes> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    long long window = 0;
    __builtin_memcpy(&window, row + offsets[k / 2 * 4 + k % 2], sizeof window);
    x[k] = _mm256_set1_epi64x(window);
  }
  return _mm256_blend_epi32(_mm256_blend_epi32(x[0], x[1], 0x0c), _mm256_blend_epi32(x[2], x[3], 0xc0), 0xf0);
}

QKERN_INLINE I32 even_lanes(Bytes a, Bytes b) {
  return as_bits(_mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), _MM_SHUFFLE(2, 0, 2, 0)));
}

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const Index* offsets) {
  const Bytes a = load_windows(row, offsets);
  const Bytes b = load_windows(row, offsets + 2);
  return {even_lanes(a, b), even_lanes(_mm256_srli_epi64(a, 8 * Size), _mm256_srli_epi64(b, 8 * Size))};
}

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  if constexpr (Size == 4) return store_bytes(to, as_bytes(pixels));
  // Closes the gaps within each segment, and then the one between them.
  const __m128i order = Size == 1   ? _mm_setr_epi8(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : Size == 2 ? _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0)
                                    : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  const I32 place{0, 1, 2, 3, 4, 5, 6, 7};
  const I32 source = select(place < splat(Size), place, place + splat(4 - Size));
  const Bytes x = _mm256_permutevar8x32_epi32(shuffle_segments(as_bytes(pixels), order), as_bytes(source));
  if constexpr (Size == 1) _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm256_castsi256_si128(x));
  if constexpr (Size >= 2) store_half(to, _mm256_castsi256_si128(x));
  if constexpr (Size == 3) _mm_storel_epi64(reinterpret_cast<__m128i*>(to + 16), _mm256_extracti128_si256(x, 1));
}
