// Neon, on AArch64 and Armv7. README.md says what each op must do.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>

#include <arm_neon.h>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail::neon {

/// On Armv7 the compiler's own float operators go lane by lane, since Neon flushes subnormals. These do not.
struct F32 {
  float32x4_t data;

  F32() = default;
  QKERN_INLINE F32(float32x4_t x) : data(x) {}
  QKERN_INLINE operator float32x4_t() const { return data; }

  QKERN_INLINE friend F32 operator+(F32 a, F32 b) { return vaddq_f32(a.data, b.data); }
  QKERN_INLINE friend F32 operator-(F32 a, F32 b) { return vsubq_f32(a.data, b.data); }
  QKERN_INLINE friend F32 operator*(F32 a, F32 b) { return vmulq_f32(a.data, b.data); }
};

using F64 = double;
using I32 = int32x4_t;
using I16 = int16x8_t;
using U16 = uint16x8_t;
using Bytes = uint8x16_t;

struct Mask {
  uint32x4_t bits;
};

#include <qkern/simd/ops/vectors.inl>

QKERN_INLINE F32 splat(float value) { return vdupq_n_f32(value); }
QKERN_INLINE I32 splat(std::int32_t value) { return vdupq_n_s32(value); }
QKERN_INLINE F32 load(const float* from) { return vld1q_f32(from); }
QKERN_INLINE I32 load(const std::int32_t* from) { return vld1q_s32(from); }
QKERN_INLINE void store(float* to, F32 x) { vst1q_f32(to, x.data); }
QKERN_INLINE void store(std::int32_t* to, I32 x) { vst1q_s32(to, x); }
QKERN_INLINE Bytes load_bytes(const void* from) { return vld1q_u8(static_cast<const std::uint8_t*>(from)); }
QKERN_INLINE void store_bytes(void* to, Bytes x) { vst1q_u8(static_cast<std::uint8_t*>(to), x); }
QKERN_INLINE Bytes load_segments(const std::byte* first, Index /*stride*/) { return load_bytes(first); }
QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index /*segment*/) { store_bytes(to, x); }

QKERN_INLINE Mask less(F32 a, F32 b) { return {vcltq_f32(a, b)}; }
QKERN_INLINE Mask less(I32 a, I32 b) { return {vcltq_s32(a, b)}; }
QKERN_INLINE Mask equal(F32 a, F32 b) { return {vceqq_f32(a, b)}; }
QKERN_INLINE Mask equal(I32 a, I32 b) { return {vceqq_s32(a, b)}; }
QKERN_INLINE Mask both(Mask a, Mask b) { return {vandq_u32(a.bits, b.bits)}; }
QKERN_INLINE bool all(Mask mask) { return ~vget_lane_u64(vreinterpret_u64_u16(vmovn_u32(mask.bits)), 0) == 0; }
QKERN_INLINE bool any_equal(I16 a, I16 b) {
  return vget_lane_u64(vreinterpret_u64_u8(vmovn_u16(vceqq_s16(a, b))), 0) != 0;
}
QKERN_INLINE F32 select(Mask mask, F32 yes, F32 no) { return vbslq_f32(mask.bits, yes, no); }
QKERN_INLINE I32 select(Mask mask, I32 yes, I32 no) { return vbslq_s32(mask.bits, yes, no); }

QKERN_INLINE F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }
QKERN_INLINE I32 min(I32 a, I32 b) { return vminq_s32(a, b); }
QKERN_INLINE I32 max(I32 a, I32 b) { return vmaxq_s32(a, b); }
QKERN_INLINE I16 min(I16 a, I16 b) { return vminq_s16(a, b); }
QKERN_INLINE I16 max(I16 a, I16 b) { return vmaxq_s16(a, b); }
QKERN_INLINE U16 min(U16 a, U16 b) { return vminq_u16(a, b); }

QKERN_INLINE F32 rounded_product(F32 a, F32 b) {
  float32x4_t product = vmulq_f32(a, b);
  QKERN_HIDE(product);
  return product;
}

QKERN_INLINE F32 to_float(I32 x) { return vcvtq_f32_s32(x); }
QKERN_INLINE I32 truncate(F32 x) { return vcvtq_s32_f32(x); }
template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return vshlq_n_s32(x, Bits);
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return vshrq_n_s32(x, Bits);
}
QKERN_INLINE I32 shift_right_by(I32 x, int bits) { return vshlq_s32(x, vdupq_n_s32(-bits)); }

#if defined(__aarch64__)
#include <qkern/simd/ops/aarch64.inl>
#else
#include <qkern/simd/ops/armv7.inl>
#endif

QKERN_INLINE I16 add_saturated(I16 a, I16 b) { return vqaddq_s16(a, b); }
QKERN_INLINE I16 high_shorts(I32 a, I32 b) { return vuzpq_s16(as<I16>(a), as<I16>(b)).val[1]; }

QKERN_INLINE I16 multiply_high(I16 a, I16 b) {
  return high_shorts(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_s16(vget_high_s16(a), vget_high_s16(b)));
}

QKERN_INLINE U16 multiply_high(U16 a, U16 b) {
  return vuzpq_u16(as<U16>(vmull_u16(vget_low_u16(a), vget_low_u16(b))), as<U16>(multiply_upper_lanes(a, b))).val[1];
}

template <class Code>
QKERN_INLINE Bytes pack_bytes(I16 low, I16 high) {
  if constexpr (std::is_signed_v<Code>) return as<Bytes>(narrow(low, high));
  return narrow_unsigned(low, high);
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  if constexpr (Size == 1) {
    const uint8x16x2_t pair = vzipq_u8(a, b);
    return {pair.val[0], pair.val[1]};
  } else if constexpr (Size == 2) {
    const uint16x8x2_t pair = vzipq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b));
    return {vreinterpretq_u8_u16(pair.val[0]), vreinterpretq_u8_u16(pair.val[1])};
  } else {
    const uint32x4x2_t pair = vzipq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b));
    return {vreinterpretq_u8_u32(pair.val[0]), vreinterpretq_u8_u32(pair.val[1])};
  }
}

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

#include <qkern/simd/ops/derived.inl>

// Overrides of the defaults. No prefetch has been timed on an Arm core, so none is made.

QKERN_INLINE I32 add_zero_point(I32 steps, I32 zero_point) { return vqaddq_s32(steps, zero_point); }
QKERN_INLINE I32 max_unsigned(I32 a, I32 b) { return as<I32>(vmaxq_u32(as<uint32x4_t>(a), as<uint32x4_t>(b))); }
QKERN_INLINE I16 max_unsigned(I16 a, I16 b) { return as<I16>(vmaxq_u16(as<uint16x8_t>(a), as<uint16x8_t>(b))); }
QKERN_INLINE F32 zero_if(Mask mask, F32 x) { return as<F32>(vbicq_u32(as<uint32x4_t>(x), mask.bits)); }
QKERN_INLINE F32 keep_if(Mask mask, F32 x) { return as<F32>(vandq_u32(mask.bits, as<uint32x4_t>(x))); }

QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  const F32 top = max(max(x[0], x[1]), max(x[2], x[3]));  // Neon's maximum keeps a NaN.
  return !all(equal(top, top));
}

QKERN_INLINE F32 rsqrt_estimate(F32 x) {
  const float32x4_t rough = vrsqrteq_f32(x);  // 8 bits, which one Newton iteration doubles.
  return vmulq_f32(rough, vrsqrtsq_f32(x, vmulq_f32(rough, rough)));
}

template <bool Left>
QKERN_INLINE I32 shift_each(I32 x, I32 counts) {
  return vshlq_s32(x, Left ? counts : vnegq_s32(counts));
}

template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  return Rounds ? vqrdmulhq_s32(x, multiplier) : vqdmulhq_s32(x, multiplier);
}

template <int Bits>
QKERN_INLINE I16 shift_shorts_right(I16 x) {
  return vshrq_n_s16(x, Bits);
}

QKERN_INLINE I32 join_halves(I32 a, I32 b) { return vbslq_s32(vdupq_n_u32(0xffff), a, b); }
QKERN_INLINE I32 zip_high_halves(I32 a, I32 b) { return as<I32>(vtrnq_s16(as<I16>(a), as<I16>(b)).val[1]); }

QKERN_INLINE F32 load_first(const float* from, Index count) {
  const float32x2_t zeros = vdup_n_f32(0);
  if (count == 1) return vcombine_f32(vld1_lane_f32(from, zeros, 0), zeros);
  return vcombine_f32(vld1_f32(from), count == 2 ? zeros : vld1_lane_f32(from + 2, zeros, 0));
}

QKERN_INLINE void store_first(float* to, Index count, F32 x) {
  if (count == 1) {
    vst1q_lane_f32(to, x.data, 0);
  } else {
    vst1_f32(to, vget_low_f32(x));
    if (count == 3) vst1q_lane_f32(to + 2, x.data, 2);
  }
}

template <int Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  return Distance == 2 ? vextq_f32(x.data, x.data, 2) : vrev64q_f32(x.data);
}

/// ld2 to ld4 and st2 to st4, for elements of `Size` bytes.
template <Index Size, int Channels>
struct Structured;

#define QKERN_STRUCTURED(bits, count, channels)                                                                  \
  template <>                                                                                                    \
  struct Structured<(bits) / 8, channels> {                                                                      \
    using Element = std::uint##bits##_t;                                                                         \
    using Vector = uint##bits##x##count##_t;                                                                     \
    using Planes = uint##bits##x##count##x##channels##_t;                                                        \
    QKERN_INLINE static Planes load(const void* from) { return vld##channels##q_u##bits((const Element*)from); } \
    QKERN_INLINE static void store(void* to, Planes planes) { vst##channels##q_u##bits((Element*)to, planes); }  \
  }
QKERN_STRUCTURED(8, 16, 2);
QKERN_STRUCTURED(8, 16, 3);
QKERN_STRUCTURED(8, 16, 4);
QKERN_STRUCTURED(16, 8, 2);
QKERN_STRUCTURED(16, 8, 3);
QKERN_STRUCTURED(16, 8, 4);
QKERN_STRUCTURED(32, 4, 2);
QKERN_STRUCTURED(32, 4, 3);
QKERN_STRUCTURED(32, 4, 4);
#undef QKERN_STRUCTURED

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  const auto x = Structured<Size, Channels>::load(pixels);
  QKERN_UNROLL
  for (int k = 0; k < Channels; ++k) store_bytes(planes + k * plane_bytes, QKERN_BIT_CAST(Bytes, x.val[k]));
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  using Access = Structured<Size, Channels>;
  typename Access::Planes x;
  QKERN_UNROLL
  for (int k = 0; k < Channels; ++k) {
    x.val[k] = QKERN_BIT_CAST(typename Access::Vector, load_bytes(planes + k * plane_bytes));
  }
  Access::store(pixels, x);
}

/// A saturating shift clamps a value to 0..255 in the top byte, and each insert moves the bytes so far down by one.
QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  uint32x4_t bytes = vqshluq_n_s32(x[0], 24);
  QKERN_UNROLL
  for (int k = 1; k < 4; ++k) bytes = vsriq_n_u32(vqshluq_n_s32(x[k], 24), bytes, 8);
  return vreinterpretq_s32_u32(bytes);
}

QKERN_INLINE uint64x2_t load_windows(const std::byte* row, const std::int32_t* offsets) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(row);
  return vreinterpretq_u64_u8(vcombine_u8(vld1_u8(bytes + offsets[0]), vld1_u8(bytes + offsets[1])));
}

template <int Size>
QKERN_INLINE Vectors<I32, 2> load_pixel_pairs(const std::byte* row, const std::int32_t* offsets) {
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

#include <qkern/simd/ops/defaults.inl>

}  // namespace qkern::inline QKERN_ISA::detail::neon
