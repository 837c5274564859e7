// Neon's ops on lanes that each hold a pixel.

QKERN_INLINE I32 load_lanes(const std::byte* from) { return vreinterpretq_s32_u8(load_bytes(from)); }

QKERN_INLINE I32 add_halves(I32 a, I32 b) { return vreinterpretq_s32_u16(vaddq_u16(as_halves(a), as_halves(b))); }
QKERN_INLINE I32 subtract_halves(I32 a, I32 b) { return vreinterpretq_s32_u16(vsubq_u16(as_halves(a), as_halves(b))); }
QKERN_INLINE I32 multiply_high_halves(I32 a, I32 b) {
  const uint32x4_t low = vmull_u16(vget_low_u16(as_halves(a)), vget_low_u16(as_halves(b)));
#if defined(__aarch64__)
  const uint32x4_t high = vmull_high_u16(as_halves(a), as_halves(b));
#else
  const uint32x4_t high = vmull_u16(vget_high_u16(as_halves(a)), vget_high_u16(as_halves(b)));
#endif
  return vreinterpretq_s32_u16(vuzpq_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high)).val[1]);
}
template <int Bits>
QKERN_INLINE I32 shift_halves_left(I32 x) {
  return vreinterpretq_s32_u16(vshlq_n_u16(as_halves(x), Bits));
}
template <int Bits>
QKERN_INLINE I32 shift_halves_right(I32 x) {
  return vreinterpretq_s32_u16(vshrq_n_u16(as_halves(x), Bits));
}

QKERN_INLINE I32 multiply_code(I32 x, std::int32_t factor) { return vmulq_n_s32(x, factor); }

/// A saturating shift clamps a value to 0..255 in the top byte, and each insert moves the bytes so far down by one.
QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  uint32x4_t bytes = vqshluq_n_s32(x[0].data, 24);
  QKERN_UNROLL
  for (int k = 1; k < 4; ++k) bytes = vsriq_n_u32(vqshluq_n_s32(x[k].data, 24), bytes, 8);
  return vreinterpretq_s32_u32(bytes);
}

QKERN_INLINE uint64x2_t load_windows(const std::byte* row, const Index* offsets) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(row);
  return vreinterpretq_u64_u8(vcombine_u8(vld1_u8(bytes + offsets[0]), vld1_u8(bytes + offsets[1])));
}

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const Index* offsets) {
  const uint64x2_t a = load_windows(row, offsets);
  const uint64x2_t b = load_windows(row, offsets + 2);
  return {vreinterpretq_s32_u32(vcombine_u32(vmovn_u64(a), vmovn_u64(b))),
          vreinterpretq_s32_u32(vcombine_u32(vshrn_n_u64(a, 8 * Size), vshrn_n_u64(b, 8 * Size)))};
}

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  Bytes x = vreinterpretq_u8_s32(pixels);
  if constexpr (Size < 4) {
    constexpr std::uint64_t first = Size == 1 ? 0x0c08'0400 : Size == 2 ? 0x0d0c'0908'0504'0100 : 0x0908'0605'0402'0100;
    const uint8x8x2_t table{{vget_low_u8(x), vget_high_u8(x)}};
    x = vcombine_u8(vtbl2_u8(table, vcreate_u8(first)), vtbl2_u8(table, vcreate_u8(0x0e0d'0c0a)));
  }
  __builtin_memcpy(to, &x, std::size_t{Size * lanes});
}
