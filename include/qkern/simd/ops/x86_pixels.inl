// The x86 overrides that gather pixels. A target's `load_windows` gives each segment two windows of 8 bytes, and skips
// the two after them.

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const std::int32_t* offsets) {
  const Bytes a = load_windows(row, offsets);
  const Bytes b = load_windows(row, offsets + 2);
  return {even_lanes(a, b), even_lanes(QKERN_MM(srli_epi64)(a, 8 * Size), QKERN_MM(srli_epi64)(b, 8 * Size))};
}
