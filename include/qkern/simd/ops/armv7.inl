// The Neon ops that Armv7 lacks. Its vector unit cannot divide or round to nearest, flushes subnormals and drops NaN
// payloads. Its scalar unit shares the registers and follows IEEE, so the ops that must be exact go lane by lane.

inline constexpr bool flushes_subnormals = true;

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

QKERN_INLINE I32 round_away(F32 x) { return truncate(nudged_away(x)); }
