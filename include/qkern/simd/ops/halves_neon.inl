// Neon's ops that narrow lanes to 16-bit halves, and work on those.

QKERN_INLINE int16x8_t as_signed_halves(I32 x) { return vreinterpretq_s16_s32(x); }
QKERN_INLINE uint16x8_t as_halves(I32 x) { return vreinterpretq_u16_s32(x); }
QKERN_INLINE I32 as_bits(int16x8_t x) { return vreinterpretq_s32_s16(x); }
QKERN_INLINE I32 as_bits(uint16x8_t x) { return vreinterpretq_s32_u16(x); }

QKERN_INLINE I32 pack_halves(I32 a, I32 b) { return as_bits(narrow(a.data, b.data)); }
QKERN_INLINE I32 pack_unsigned_halves(I32 a, I32 b) { return as_bits(narrow_unsigned(a.data, b.data)); }
QKERN_INLINE I32 add_halves_saturated(I32 a, I32 b) {
  return as_bits(vqaddq_s16(as_signed_halves(a), as_signed_halves(b)));
}
QKERN_INLINE I32 min_halves(I32 a, I32 b) { return as_bits(vminq_s16(as_signed_halves(a), as_signed_halves(b))); }
QKERN_INLINE I32 max_halves(I32 a, I32 b) { return as_bits(vmaxq_s16(as_signed_halves(a), as_signed_halves(b))); }
QKERN_INLINE I32 min_unsigned_halves(I32 a, I32 b) { return as_bits(vminq_u16(as_halves(a), as_halves(b))); }
QKERN_INLINE bool any_half_equal(I32 a, I32 b) {
  return vget_lane_u64(vreinterpret_u64_u8(vmovn_u16(vceqq_u16(as_halves(a), as_halves(b)))), 0) != 0;
}

template <class Code>
QKERN_INLINE void store_halves(Code* to, I32 low, I32 high) {
  if constexpr (sizeof(Code) == 2) {
    store_bytes(to, vreinterpretq_u8_s32(low));
    store_bytes(to + 8, vreinterpretq_u8_s32(high));
  } else if constexpr (std::is_signed_v<Code>) {
    store_bytes(to, vreinterpretq_u8_s8(narrow(as_signed_halves(low), as_signed_halves(high))));
  } else {
    store_bytes(to, narrow_unsigned(as_signed_halves(low), as_signed_halves(high)));
  }
}

QKERN_INLINE I32 high_halves(I32 a, I32 b) { return as_bits(vuzpq_u16(as_halves(a), as_halves(b)).val[1]); }

template <class Code>
QKERN_INLINE void store_high_halves(Code* to, I32 low, I32 high) {
  store_halves(to, low, high);
}

QKERN_INLINE I32 multiply_high_signed_halves(I32 a, I32 b) {
  return high_halves(vmull_s16(vget_low_s16(as_signed_halves(a)), vget_low_s16(as_signed_halves(b))),
                     vmull_s16(vget_high_s16(as_signed_halves(a)), vget_high_s16(as_signed_halves(b))));
}

QKERN_INLINE Vectors<I32, 2> load_raised_bytes(const std::byte* from) {
  const Bytes x = load_bytes(from);
  return {as_bits(vshll_n_u8(vget_low_u8(x), 8)), as_bits(vshll_n_u8(vget_high_u8(x), 8))};
}

template <class Code>
QKERN_INLINE void store_lowered_bytes(Code* to, I32 low, I32 high) {
  store_halves(to, low, high);
}
