// The Neon ops that Armv7 lacks. Its vector unit cannot divide or round to nearest, flushes subnormals and drops NaN
// payloads. Its scalar unit shares the registers and follows IEEE, so the ops that must be exact go lane by lane.

inline constexpr bool flushes_subnormals = true;
inline constexpr bool fuses_multiply_add = false;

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

QKERN_INLINE int16x8_t narrow(int32x4_t a, int32x4_t b) { return vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)); }
QKERN_INLINE int8x16_t narrow(int16x8_t a, int16x8_t b) { return vcombine_s8(vqmovn_s16(a), vqmovn_s16(b)); }
QKERN_INLINE uint16x8_t narrow_unsigned(int32x4_t a, int32x4_t b) {
  return vcombine_u16(vqmovun_s32(a), vqmovun_s32(b));
}
QKERN_INLINE uint8x16_t narrow_unsigned(int16x8_t a, int16x8_t b) {
  return vcombine_u8(vqmovun_s16(a), vqmovun_s16(b));
}
