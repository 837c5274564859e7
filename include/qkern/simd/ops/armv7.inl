// The Neon ops that Armv7 lacks. Its vector unit cannot divide or round to nearest, flushes subnormals and drops NaN
// payloads. Its scalar unit shares the registers and follows IEEE, so the ops that must be exact go lane by lane.

QKERN_INLINE F32 subtract(F32 a, F32 b) {
  return float32x4_t{a.data[0] - b.data[0], a.data[1] - b.data[1], a.data[2] - b.data[2], a.data[3] - b.data[3]};
}

QKERN_INLINE F32 divide(F32 a, F32 b) {
  return float32x4_t{a.data[0] / b.data[0], a.data[1] / b.data[1], a.data[2] / b.data[2], a.data[3] / b.data[3]};
}

QKERN_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return vmlaq_f32(c, a, b); }

QKERN_INLINE I32 round_even(F32 x) {
  const F32 shifter = splat(0x1.8p23f);  // A sum this large has no fraction bits, so the add itself rounds.
  return truncate((x + shifter) - shifter);
}

/// Moves `x` away from zero by just under a half, and truncates it. A whole half would also carry 0.49999997 up to 1,
/// whereas a tie still gets there when the sum is rounded.
QKERN_INLINE I32 round_away(F32 x) {
  return truncate(x + F32(vbslq_f32(vdupq_n_u32(f32_sign), x, vdupq_n_f32(0x1.fffffep-2f))));
}

QKERN_INLINE F32 square_root(F32 x) {
  return float32x4_t{__builtin_sqrtf(x.data[0]), __builtin_sqrtf(x.data[1]), __builtin_sqrtf(x.data[2]),
                     __builtin_sqrtf(x.data[3])};
}

QKERN_INLINE I16 pack_shorts(I32 a, I32 b) { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
QKERN_INLINE U16 pack_unsigned_shorts(I32 a, I32 b) { return vcombine_u16(vqmovun_s32(a), vqmovun_s32(b)); }
QKERN_INLINE int8x16_t narrow(I16 a, I16 b) { return vcombine_s8(vqmovn_s16(a), vqmovn_s16(b)); }
QKERN_INLINE Bytes narrow_unsigned(I16 a, I16 b) { return vcombine_u8(vqmovun_s16(a), vqmovun_s16(b)); }
QKERN_INLINE uint32x4_t multiply_upper_lanes(U16 a, U16 b) { return vmull_u16(vget_high_u16(a), vget_high_u16(b)); }

QKERN_INLINE Bytes select_bytes(Bytes x, Bytes order) {
  const uint8x8x2_t table{{vget_low_u8(x), vget_high_u8(x)}};
  return vcombine_u8(vtbl2_u8(table, vget_low_u8(order)), vtbl2_u8(table, vget_high_u8(order)));
}

QKERN_INLINE I32 multiply_pairs(I32 a, I32 b) {
  return vmlal_s16(vmull_s16(vmovn_s32(a), vmovn_s32(b)), vshrn_n_s32(a, 16), vshrn_n_s32(b, 16));
}
