// AVX2's look-up in a table of 256 bytes.

inline constexpr bool lookup_beats_line = false;

class ByteTable {
 public:
  QKERN_INLINE explicit ByteTable(const std::byte* entries) : entries_(entries) {}

  /// A shuffle picks among 16 entries, or gives zero if the index has its top bit set. Bits 4 to 6 then pick among
  /// those.
  QKERN_INLINE void look_up(std::byte* to, const std::byte* from) const {
    const Bytes index = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    const Bytes flipped = index ^ _mm256_set1_epi8(-128);
    Vectors<Bytes, 8> x;
    QKERN_UNROLL
    for (int k = 0; k < 8; ++k) x[k] = _mm256_shuffle_epi8(row(k), index) | _mm256_shuffle_epi8(row(k + 8), flipped);
    Bytes choice = index;
    QKERN_UNROLL
    for (int half = 4; half > 0; half /= 2) {
      choice = _mm256_add_epi8(choice, choice);
      QKERN_UNROLL
      for (int k = 0; k < half; ++k) x[k] = _mm256_blendv_epi8(x[k], x[k + half], choice);
    }
    store_bytes(to, x[0]);
  }

 private:
  [[nodiscard]] QKERN_INLINE Bytes row(Index k) const {
    return _mm256_broadcastsi128_si256(load_half(entries_ + 16 * k));
  }

  const std::byte* entries_;
};
