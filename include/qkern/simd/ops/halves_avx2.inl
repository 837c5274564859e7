// AVX2's ops that narrow lanes to 16-bit halves, and work on those.

QKERN_INLINE I32 pack_halves(I32 a, I32 b) { return as_bits(_mm256_packs_epi32(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 pack_unsigned_halves(I32 a, I32 b) { return as_bits(_mm256_packus_epi32(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 add_halves_saturated(I32 a, I32 b) { return as_bits(_mm256_adds_epi16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 min_halves(I32 a, I32 b) { return as_bits(_mm256_min_epi16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 max_halves(I32 a, I32 b) { return as_bits(_mm256_max_epi16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 min_unsigned_halves(I32 a, I32 b) { return as_bits(_mm256_min_epu16(as_bytes(a), as_bytes(b))); }
QKERN_INLINE bool any_half_equal(I32 a, I32 b) {
  return _mm256_movemask_epi8(_mm256_cmpeq_epi16(as_bytes(a), as_bytes(b))) != 0;
}

template <class Code>
QKERN_INLINE Bytes pack_bytes(I32 low, I32 high) {
  if constexpr (std::is_signed_v<Code>) return _mm256_packs_epi16(as_bytes(low), as_bytes(high));
  return _mm256_packus_epi16(as_bytes(low), as_bytes(high));
}

/// Packs work within segments, so a last permute restores the order.
QKERN_INLINE void store_packed_bytes(void* to, Bytes x) {
  store_bytes(to, _mm256_permutevar8x32_epi32(x, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

template <class Code>
QKERN_INLINE void store_halves(Code* to, I32 low, I32 high) {
  if constexpr (sizeof(Code) == 1) {
    store_packed_bytes(to, pack_bytes<Code>(low, high));
  } else {
    store_bytes(to, _mm256_permute4x64_epi64(as_bytes(low), _MM_SHUFFLE(3, 1, 2, 0)));
    store_bytes(to + 2 * lanes, _mm256_permute4x64_epi64(as_bytes(high), _MM_SHUFFLE(3, 1, 2, 0)));
  }
}

/// Taking them in turns needs two instructions, where keeping their order needs three.
QKERN_INLINE I32 high_halves(I32 a, I32 b) {
  return as_bits(_mm256_blend_epi16(_mm256_srli_epi32(as_bytes(a), 16), as_bytes(b), 0xaa));
}

template <class Code>
QKERN_INLINE void store_high_halves(Code* to, I32 low, I32 high) {
  const __m128i order = _mm_setr_epi8(0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15);
  store_packed_bytes(to, _mm256_shuffle_epi8(pack_bytes<Code>(low, high), _mm256_broadcastsi128_si256(order)));
}

QKERN_INLINE I32 multiply_high_signed_halves(I32 a, I32 b) {
  return as_bits(_mm256_mulhi_epi16(as_bytes(a), as_bytes(b)));
}

template <int Channels>
QKERN_INLINE Vectors<Vectors<I32, 2>, Channels> load_raised_channels(const std::byte* pixels) {
  const Vectors<Bytes, Channels> x = collect_channels<1, Channels>(pixels);
  Vectors<Vectors<I32, 2>, Channels> raised;
  QKERN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    QKERN_UNROLL
    for (int h = 0; h < 2; ++h) {
      if constexpr (Channels == 3) {  // One shuffle both sorts and raises.
        raised[c][h] = as_bits(select_bytes(x[c], load_table(three_channels<1>.raised[to_size(h)][to_size(c)])));
      } else {
        raised[c][h] = as_bits(zip<1>(Bytes{}, x[c])[h]);
      }
    }
  }
  return raised;
}

template <class Code>
QKERN_INLINE void store_lowered_bytes(Code* to, I32 low, I32 high) {
  store_bytes(to, pack_bytes<Code>(low, high));
}
