// AVX2's look-up in a table of 256 bytes.

inline constexpr bool lookup_beats_ramp = false;

QKERN_INLINE Bytes among_sixteen(const std::byte* entries, Bytes index) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_half(entries)), index);
}

/// A shuffle gives zero if the index has its top bit set, which picks a half of the table. Bits 6 to 4 pick by blends.
QKERN_INLINE void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table) {
  for (Index i = 0; i < n; i += quad_lanes) {
    const Bytes index = load_vector(from + i);
    const Bytes flipped = index ^ _mm256_set1_epi8(-128);
    Vectors<Bytes, 8> x;
    QKERN_UNROLL
    for (int k = 0; k < 8; ++k)
      x[k] = among_sixteen(table + Index{16} * k, index) | among_sixteen(table + Index{16} * (k + 8), flipped);
    Bytes choice = index;
    QKERN_UNROLL
    for (int level = 2; level >= 0; --level) {
      choice = _mm256_add_epi8(choice, choice);
      QKERN_UNROLL
      for (int k = 0; k < 1 << level; ++k) x[k] = _mm256_blendv_epi8(x[k], x[k + (1 << level)], choice);
    }
    store_bytes(to + i, x[0]);
  }
}
