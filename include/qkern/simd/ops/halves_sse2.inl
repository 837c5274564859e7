// SSE2's ops that narrow lanes to 16-bit halves, and work on those.

QKERN_INLINE I32 pack_halves(I32 a, I32 b) { return _mm_packs_epi32(a, b); }
QKERN_INLINE I32 add_halves_saturated(I32 a, I32 b) { return _mm_adds_epi16(a, b); }
QKERN_INLINE I32 min_halves(I32 a, I32 b) { return _mm_min_epi16(a, b); }
QKERN_INLINE I32 max_halves(I32 a, I32 b) { return _mm_max_epi16(a, b); }
QKERN_INLINE I32 min_unsigned_halves(I32 a, I32 b) { return _mm_sub_epi16(a, _mm_subs_epu16(a, b)); }
QKERN_INLINE bool any_half_equal(I32 a, I32 b) { return _mm_movemask_epi8(_mm_cmpeq_epi16(a, b)) != 0; }

/// SSE2 has no such pack, so move the unsigned range onto the signed one and back.
QKERN_INLINE I32 pack_unsigned_halves(I32 a, I32 b) {
  return _mm_xor_si128(pack_halves(a - splat(32768), b - splat(32768)), _mm_set1_epi16(-32768));
}

template <class Code>
QKERN_INLINE void store_halves(Code* to, I32 low, I32 high) {
  if constexpr (sizeof(Code) == 1) {
    store_bits(to, std::is_signed_v<Code> ? _mm_packs_epi16(low, high) : _mm_packus_epi16(low, high));
  } else {
    store_bits(to, low);
    store_bits(to + 8, high);
  }
}

QKERN_INLINE I32 high_halves(I32 a, I32 b) { return pack_halves(shift_right<16>(a), shift_right<16>(b)); }

template <class Code>
QKERN_INLINE void store_high_halves(Code* to, I32 low, I32 high) {
  store_halves(to, low, high);
}

QKERN_INLINE I32 multiply_high_signed_halves(I32 a, I32 b) { return _mm_mulhi_epi16(a, b); }

QKERN_INLINE Vectors<I32, 2> load_raised_bytes(const std::byte* from) {
  const Vectors<Bytes, 2> x = zip<1>({_mm_setzero_si128()}, load_vector(from));
  return {x[0].data, x[1].data};
}

template <class Code>
QKERN_INLINE void store_lowered_bytes(Code* to, I32 low, I32 high) {
  store_halves(to, low, high);
}
