// The overrides for pixels that AVX2 and AVX-512 spell alike.

#include <qkern/simd/ops/x86_pixels.inl>

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_neighbours(const std::byte* row, const std::int32_t* offsets) {
  static constexpr Vectors<std::uint8_t, 16> order{0, 1, Size,     Size + 1, 8,  9,  Size + 8,  Size + 9,
                                                   2, 3, Size + 2, Size + 3, 10, 11, Size + 10, Size + 11};
  const Bytes regroup = load_segments(reinterpret_cast<const std::byte*>(order.items), 0);
  const Bytes a = select_bytes(load_windows(row, offsets), regroup);
  const Bytes b = select_bytes(load_windows(row, offsets + 2), regroup);
  return {I32(QKERN_MM(unpacklo_epi64)(a, b)), I32(QKERN_MM(unpackhi_epi64)(a, b))};
}
