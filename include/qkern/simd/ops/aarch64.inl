// The Neon ops that AArch64 has an instruction for.

QKERN_INLINE F32 divide(F32 a, F32 b) { return vdivq_f32(a, b); }
QKERN_INLINE F32 square_root(F32 x) { return vsqrtq_f32(x); }
QKERN_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
QKERN_INLINE I32 round_even(F32 x) { return vcvtnq_s32_f32(x); }
QKERN_INLINE I32 round_away(F32 x) { return vcvtaq_s32_f32(x); }
QKERN_INLINE F32 round_within(F32 x, F32 lowest, F32 highest) { return min(max(F32(vrndnq_f32(x)), lowest), highest); }

QKERN_INLINE I16 pack_shorts(I32 a, I32 b) { return vqmovn_high_s32(vqmovn_s32(a), b); }
QKERN_INLINE U16 pack_unsigned_shorts(I32 a, I32 b) { return vqmovun_high_s32(vqmovun_s32(a), b); }
QKERN_INLINE int8x16_t narrow(I16 a, I16 b) { return vqmovn_high_s16(vqmovn_s16(a), b); }
QKERN_INLINE Bytes narrow_unsigned(I16 a, I16 b) { return vqmovun_high_s16(vqmovun_s16(a), b); }
QKERN_INLINE uint32x4_t multiply_upper_lanes(U16 a, U16 b) { return vmull_high_u16(a, b); }
QKERN_INLINE Bytes select_bytes(Bytes x, Bytes order) { return vqtbl1q_u8(x, order); }

QKERN_INLINE I32 multiply_pairs(I32 a, I32 b) {
  const I16 x = as<I16>(a);
  const I16 y = as<I16>(b);
  return vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  const float16x8_t low = vreinterpretq_f16_u16(vld1q_u16(from));
  const float16x8_t high = vreinterpretq_f16_u16(vld1q_u16(from + 8));
  return {vcvt_f32_f16(vget_low_f16(low)), vcvt_high_f32_f16(low), vcvt_f32_f16(vget_low_f16(high)),
          vcvt_high_f32_f16(high)};
}

QKERN_INLINE void store_f16(std::uint16_t* to, const Quad<F32>& values) {
  vst1q_u16(to, vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(values[0]), values[1])));
  vst1q_u16(to + 8, vreinterpretq_u16_f16(vcvt_high_f16_f32(vcvt_f16_f32(values[2]), values[3])));
}

/// Half of the registers hold all 256 entries. tbx leaves a lane alone if its index is beyond the 64 that it sees.
QKERN_INLINE void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table) {
  const auto* entries = reinterpret_cast<const std::uint8_t*>(table);
  const uint8x16x4_t first = vld1q_u8_x4(entries);
  const uint8x16x4_t second = vld1q_u8_x4(entries + 64);
  const uint8x16x4_t third = vld1q_u8_x4(entries + 128);
  const uint8x16x4_t fourth = vld1q_u8_x4(entries + 192);
  for (const std::byte* end = from + n; from != end; from += 32, to += 32) {
    Vectors<Bytes, 2> x{load_bytes(from), load_bytes(from + 16)};
    QKERN_UNROLL
    for (int k = 0; k < 2; ++k) {
      Bytes found = vqtbl4q_u8(first, x[k]);
      found = vqtbx4q_u8(found, second, veorq_u8(x[k], vdupq_n_u8(64)));
      found = vqtbx4q_u8(found, third, veorq_u8(x[k], vdupq_n_u8(128)));
      x[k] = vqtbx4q_u8(found, fourth, veorq_u8(x[k], vdupq_n_u8(192)));
    }
    store_bytes(to, x[0]);
    store_bytes(to + 16, x[1]);
  }
}
