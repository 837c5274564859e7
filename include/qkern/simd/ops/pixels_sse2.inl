// SSE2's ops on lanes that each hold a pixel.

QKERN_INLINE I32 load_lanes(const std::byte* from) { return load_bits(from); }

QKERN_INLINE I32 add_halves(I32 a, I32 b) { return _mm_add_epi16(a, b); }
QKERN_INLINE I32 subtract_halves(I32 a, I32 b) { return _mm_sub_epi16(a, b); }
QKERN_INLINE I32 multiply_high_halves(I32 a, I32 b) { return _mm_mulhi_epu16(a, b); }
template <int Bits>
QKERN_INLINE I32 shift_halves_left(I32 x) {
  return _mm_slli_epi16(x, Bits);
}
template <int Bits>
QKERN_INLINE I32 shift_halves_right(I32 x) {
  return _mm_srli_epi16(x, Bits);
}

/// SSE2 has no 32-bit multiply, so this is `x * (factor % 128) + (x * 128) * (factor / 128)` in 16-bit halves.
QKERN_INLINE I32 multiply_code(I32 x, std::int32_t factor) {
  const __m128i halves = _mm_or_si128(_mm_and_si128(x, _mm_set1_epi32(0xffff)), _mm_slli_epi32(x, 16 + 7));
  return _mm_madd_epi16(halves, _mm_set1_epi32((factor >> 7) * 0x10000 + (factor & 127)));
}

QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  const __m128i bytes = _mm_packus_epi16(_mm_packs_epi32(x[0], x[2]), _mm_packs_epi32(x[1], x[3]));
  const __m128i pairs = _mm_unpacklo_epi8(bytes, _mm_srli_si128(bytes, 8));
  return _mm_unpacklo_epi16(pairs, _mm_srli_si128(pairs, 8));
}

QKERN_INLINE __m128i load_windows(const std::byte* row, const Index* offsets) {
  return _mm_unpacklo_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(row + offsets[0])),
                            _mm_loadl_epi64(reinterpret_cast<const __m128i*>(row + offsets[1])));
}

QKERN_INLINE I32 even_lanes(__m128i a, __m128i b) {
  return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(a), _mm_castsi128_ps(b), _MM_SHUFFLE(2, 0, 2, 0)));
}

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const Index* offsets) {
  const __m128i a = load_windows(row, offsets);
  const __m128i b = load_windows(row, offsets + 2);
  return {even_lanes(a, b), even_lanes(_mm_srli_epi64(a, 8 * Size), _mm_srli_epi64(b, 8 * Size))};
}

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  __m128i x = pixels;
  if constexpr (Size == 1) {
    x = _mm_and_si128(x, _mm_set1_epi32(0xff));
    x = _mm_packus_epi16(_mm_packs_epi32(x, x), x);
  } else if constexpr (Size == 2) {
    x = _mm_packs_epi32(_mm_srai_epi32(_mm_slli_epi32(x, 16), 16), x);
  } else if constexpr (Size == 3) {  // Closes the gap within each 8 bytes, and then the one between them.
    x = _mm_or_si128(_mm_and_si128(x, _mm_set1_epi64x(0xff'ffff)),
                     _mm_and_si128(_mm_srli_epi64(x, 8), _mm_set1_epi64x(0xffff'ff00'0000)));
    x = _mm_or_si128(_mm_move_epi64(x), _mm_slli_si128(_mm_srli_si128(x, 8), 6));
  }
  __builtin_memcpy(to, &x, std::size_t{Size * lanes});
}
