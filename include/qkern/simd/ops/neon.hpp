// Neon, on AArch64 and Armv7. simd/ops/README.md says what each op must do.
#pragma once

#include <qkern/simd/row_types.hpp>

#include <arm_neon.h>
#include <xsimd/xsimd.hpp>

namespace qkern::inline QKERN_ISA::detail::neon {

inline constexpr Target target = Target::Neon;
inline bool cpu_supports() { return true; }

using Arch = xsimd::neon;

#include <qkern/simd/ops/portable.inl>

template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return vshlq_n_s32(x.data, Bits);
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return vshrq_n_s32(x.data, Bits);
}
QKERN_INLINE I32 shift_left_by(I32 x, I32 bits) { return vshlq_s32(x, bits); }
QKERN_INLINE I32 shift_right_by(I32 x, I32 bits) { return vshlq_s32(x, vnegq_s32(bits)); }

template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  return Rounds ? vqrdmulhq_s32(x.data, multiplier.data) : vqdmulhq_s32(x.data, multiplier.data);
}

// Neon's conversions saturate, and send NaN to zero.
inline constexpr bool conversions_saturate = true;
QKERN_INLINE Quad<F32> convertible(const Quad<F32>& x) { return x; }
QKERN_INLINE F32 to_float(I32 x) { return vcvtq_f32_s32(x); }
QKERN_INLINE I32 truncate(F32 x) { return vcvtq_s32_f32(x); }
QKERN_INLINE I32 add_zero_point(I32 steps, I32 zero_point) { return vqaddq_s32(steps, zero_point); }

QKERN_INLINE I32 max_unsigned(I32 a, I32 b) {
  return vreinterpretq_s32_u32(vmaxq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

QKERN_INLINE F32 keep_if_greater(I32 a, I32 b, F32 x) {
  return vreinterpretq_f32_u32(vandq_u32(vcgtq_s32(a, b), vreinterpretq_u32_f32(x)));
}
QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  const float32x4_t top = vmaxq_f32(vmaxq_f32(x[0], x[1]), vmaxq_f32(x[2], x[3]));  // Neon's maximum keeps a NaN.
  return ~vget_lane_u64(vreinterpret_u64_u16(vmovn_u32(vceqq_f32(top, top))), 0) != 0;
}
QKERN_INLINE F32 zero_if_nan(F32 x) { return select(x == x, x, splat(0.0f)); }
QKERN_INLINE F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }

QKERN_INLINE F32 rsqrt_estimate(F32 x) {
  const float32x4_t rough = vrsqrteq_f32(x);  // 8 bits, which one Newton step doubles.
  return vmulq_f32(rough, vrsqrtsq_f32(x, vmulq_f32(rough, rough)));
}

using Bytes = uint8x16_t;

QKERN_INLINE Bytes load_bytes(const void* from) { return vld1q_u8(static_cast<const std::uint8_t*>(from)); }
QKERN_INLINE void store_bytes(void* to, Bytes x) { vst1q_u8(static_cast<std::uint8_t*>(to), x); }

// Arm cores notice a run of whole lines and stream it by themselves. No prefetch has been timed on one, so none is
// made.
inline constexpr bool streams_bypass_cache = false;
QKERN_INLINE void stream(float* to, F32 x) { store(to, x); }
QKERN_INLINE void stream_fence() {}
QKERN_INLINE void prefetch(const void* /*near*/, Index /*offset*/ = 0) {}
QKERN_INLINE void prefetch_far(const void* /*near*/, Index /*offset*/ = 0) {}

#include <qkern/simd/ops/shuffles_neon.inl>

QKERN_INLINE Quad<I32> widen(int16x8_t low, int16x8_t high) {
  return {vmovl_s16(vget_low_s16(low)), vmovl_s16(vget_high_s16(low)), vmovl_s16(vget_low_s16(high)),
          vmovl_s16(vget_high_s16(high))};
}

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  if constexpr (sizeof(Code) == 1 && std::is_signed_v<Code>) {
    const int8x16_t codes = vreinterpretq_s8_u8(load_bytes(from));
    return widen(vmovl_s8(vget_low_s8(codes)), vmovl_s8(vget_high_s8(codes)));
  } else if constexpr (sizeof(Code) == 1) {
    const uint8x16_t codes = load_bytes(from);
    return widen(vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(codes))),
                 vreinterpretq_s16_u16(vmovl_u8(vget_high_u8(codes))));
  } else if constexpr (std::is_signed_v<Code>) {
    return widen(vld1q_s16(from), vld1q_s16(from + 8));
  } else {
    Quad<I32> result;
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) result[k] = vreinterpretq_s32_u32(vmovl_u16(vld1_u16(from + k * lanes)));
    return result;
  }
}

#if defined(__aarch64__)
#include <qkern/simd/ops/aarch64.inl>
#else
#include <qkern/simd/ops/armv7.inl>
#endif
#include <qkern/simd/ops/halves_neon.inl>

#include <qkern/simd/ops/derived.inl>
#if !defined(__aarch64__)
#include <qkern/simd/ops/software_f16.inl>
#include <qkern/simd/ops/software_lookup.inl>
#endif
#include <qkern/simd/ops/lanes_neon.inl>
#include <qkern/simd/ops/pixels_neon.inl>
#include <qkern/simd/ops/raised_channels.inl>
#include <qkern/simd/rows/rows.inl>

}  // namespace qkern::inline QKERN_ISA::detail::neon
