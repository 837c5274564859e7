// The primitives that AVX2 and AVX-512 spell alike, and then the overrides.

QKERN_INLINE I32 min(I32 a, I32 b) { return I32(QKERN_MM(min_epi32)(Bytes(a), Bytes(b))); }
QKERN_INLINE I32 max(I32 a, I32 b) { return I32(QKERN_MM(max_epi32)(Bytes(a), Bytes(b))); }
QKERN_INLINE U16 min(U16 a, U16 b) { return U16(QKERN_MM(min_epu16)(Bytes(a), Bytes(b))); }

QKERN_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return QKERN_MM(fmadd_ps)(a, b, c); }
QKERN_INLINE I32 max_unsigned(I32 a, I32 b) { return I32(QKERN_MM(max_epu32)(Bytes(a), Bytes(b))); }
QKERN_INLINE I16 max_unsigned(I16 a, I16 b) { return I16(QKERN_MM(max_epu16)(Bytes(a), Bytes(b))); }
QKERN_INLINE U16 pack_unsigned_shorts(I32 a, I32 b) { return U16(QKERN_MM(packus_epi32)(Bytes(a), Bytes(b))); }
QKERN_INLINE Bytes select_bytes(Bytes x, Bytes order) { return QKERN_MM(shuffle_epi8)(x, order); }

template <bool Left>
QKERN_INLINE I32 shift_each(I32 x, I32 counts) {
  return I32(Left ? QKERN_MM(sllv_epi32)(Bytes(x), Bytes(counts)) : QKERN_MM(srav_epi32)(Bytes(x), Bytes(counts)));
}

QKERN_INLINE __m256i broadcast_window(const std::byte* from) {
  long long window = 0;
  __builtin_memcpy(&window, from, sizeof window);
  return _mm256_set1_epi64x(window);
}

/// The 8 bytes at offsets 0, 1, 4 and 5. A broadcast is a plain load, and blends are cheaper than inserts or a gather.
QKERN_INLINE __m256i load_four_windows(const std::byte* row, const std::int32_t* offsets) {
  const __m256i low = _mm256_blend_epi32(broadcast_window(row + offsets[0]), broadcast_window(row + offsets[1]), 0x0c);
  const __m256i high = _mm256_blend_epi32(broadcast_window(row + offsets[4]), broadcast_window(row + offsets[5]), 0xc0);
  return _mm256_blend_epi32(low, high, 0xf0);
}
