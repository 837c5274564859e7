// AVX2 with FMA and F16C, compiled whatever the user's flags and picked at run time.
// xsimd does not compile under a target pragma, so these ops are intrinsics and the compiler's own vector operators.
// simd/ops/README.md says what each op must do.
#pragma once

#include <qkern/simd/ops/avx2_intrinsics.hpp>
#include <qkern/simd/row_types.hpp>

#include <cpuid.h>

namespace qkern::inline QKERN_ISA::detail::avx2 {

inline constexpr Target target = Target::Avx2;

inline bool cpu_supports() {
  static const bool supported = [] {  // Asked once, since a hypervisor makes cpuid cost microseconds.
    __builtin_cpu_init();
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
    return has_f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  }();
  return supported;
}

}  // namespace qkern::inline QKERN_ISA::detail::avx2

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma,f16c"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma,f16c")
#endif

namespace qkern::inline QKERN_ISA::detail::avx2 {

using F32 [[gnu::vector_size(32)]] = float;
using I32 [[gnu::vector_size(32)]] = std::int32_t;
using Bytes [[gnu::vector_size(32)]] = long long;
inline constexpr Index lanes = 8;

#include <qkern/simd/ops/vectors.inl>

QKERN_INLINE Bytes as_bytes(I32 x) { return reinterpret_cast<Bytes>(x); }
QKERN_INLINE I32 as_bits(Bytes x) { return reinterpret_cast<I32>(x); }
QKERN_INLINE I32 as_bits(F32 x) { return reinterpret_cast<I32>(x); }
QKERN_INLINE F32 as_float(I32 x) { return reinterpret_cast<F32>(x); }

QKERN_INLINE __m128i load_half(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
QKERN_INLINE void store_half(void* to, __m128i x) { _mm_storeu_si128(static_cast<__m128i*>(to), x); }
QKERN_INLINE void store_bytes(void* to, Bytes x) { _mm256_storeu_si256(static_cast<__m256i*>(to), x); }

QKERN_INLINE void stream(float* to, F32 x) {
  _mm_stream_ps(to, _mm256_castps256_ps128(x));
  _mm_stream_ps(to + 4, _mm256_extractf128_ps(x, 1));
}

QKERN_INLINE F32 splat(float value) { return _mm256_set1_ps(value); }
QKERN_INLINE I32 splat(std::int32_t value) { return as_bits(_mm256_set1_epi32(value)); }
QKERN_INLINE F32 load(const float* from) { return _mm256_loadu_ps(from); }
QKERN_INLINE I32 load(const std::int32_t* from) {
  return as_bits(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}
QKERN_INLINE void store(float* to, F32 x) { _mm256_storeu_ps(to, x); }
QKERN_INLINE void store(std::int32_t* to, I32 x) { store_bytes(to, as_bytes(x)); }

QKERN_INLINE F32 select(I32 mask, F32 yes, F32 no) { return _mm256_blendv_ps(no, yes, as_float(mask)); }
QKERN_INLINE I32 select(I32 mask, I32 yes, I32 no) { return mask ? yes : no; }
QKERN_INLINE I32 min(I32 a, I32 b) { return as_bits(_mm256_min_epi32(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 max(I32 a, I32 b) { return as_bits(_mm256_max_epi32(as_bytes(a), as_bytes(b))); }
QKERN_INLINE I32 max_unsigned(I32 a, I32 b) { return as_bits(_mm256_max_epu32(as_bytes(a), as_bytes(b))); }

template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return as_bits(_mm256_slli_epi32(as_bytes(x), Bits));
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return x >> Bits;
}
QKERN_INLINE I32 shift_left_by(I32 x, I32 bits) { return as_bits(_mm256_sllv_epi32(as_bytes(x), as_bytes(bits))); }
QKERN_INLINE I32 shift_right_by(I32 x, I32 bits) { return as_bits(_mm256_srav_epi32(as_bytes(x), as_bytes(bits))); }

template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  const Bytes half = _mm256_set1_epi64x(Rounds ? 1 << 30 : 0);
  const Bytes even = _mm256_mul_epi32(as_bytes(x), as_bytes(multiplier)) + half;
  const Bytes odd = _mm256_mul_epi32(_mm256_srli_epi64(as_bytes(x), 32), _mm256_srli_epi64(as_bytes(multiplier), 32));
  return as_bits(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd + half, 1), 0xaa));
}

QKERN_INLINE F32 to_float(I32 x) { return _mm256_cvtepi32_ps(as_bytes(x)); }
QKERN_INLINE I32 truncate(F32 x) { return as_bits(_mm256_cvttps_epi32(x)); }
QKERN_INLINE I32 round_even(F32 x) { return as_bits(_mm256_cvtps_epi32(x)); }
QKERN_INLINE bool any_not_below(F32 a, F32 b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NLT_UQ)) != 0; }
QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  return _mm256_movemask_ps(
             _mm256_or_ps(_mm256_cmp_ps(x[0], x[1], _CMP_UNORD_Q), _mm256_cmp_ps(x[2], x[3], _CMP_UNORD_Q))) != 0;
}
QKERN_INLINE F32 zero_if_nan(F32 x) { return _mm256_and_ps(x, _mm256_cmp_ps(x, x, _CMP_ORD_Q)); }
QKERN_INLINE F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
QKERN_INLINE F32 keep_if_greater(I32 a, I32 b, F32 x) { return _mm256_and_ps(as_float(a > b), x); }
QKERN_INLINE F32 divide(F32 a, F32 b) { return _mm256_div_ps(a, b); }
inline constexpr bool fuses_multiply_add = true;
QKERN_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
QKERN_INLINE F32 rsqrt_estimate(F32 x) { return _mm256_rsqrt_ps(x); }

QKERN_INLINE F32 rounded_product(F32 a, F32 b) {
  F32 product = a * b;
  QKERN_HIDE(product);
  return product;
}

#include <qkern/simd/ops/shuffles_avx2.inl>

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Quad<I32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    if constexpr (sizeof(Code) == 1) {
      const __m128i codes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from + k * lanes));
      result[k] = as_bits(std::is_signed_v<Code> ? _mm256_cvtepi8_epi32(codes) : _mm256_cvtepu8_epi32(codes));
    } else {
      const __m128i codes = load_half(from + k * lanes);
      result[k] = as_bits(std::is_signed_v<Code> ? _mm256_cvtepi16_epi32(codes) : _mm256_cvtepu16_epi32(codes));
    }
  }
  return result;
}

#include <qkern/simd/ops/halves_avx2.inl>

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = _mm256_cvtph_ps(load_half(from + k * lanes));
  return result;
}

QKERN_INLINE void store_f16(std::uint16_t* to, const Quad<F32>& values) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) store_half(to + k * lanes, _mm256_cvtps_ph(values[k], _MM_FROUND_TO_NEAREST_INT));
}

inline constexpr bool conversions_saturate = false;

#include <qkern/simd/ops/derived.inl>
#include <qkern/simd/ops/lanes_avx2.inl>
#include <qkern/simd/ops/lookup_avx2.inl>
#include <qkern/simd/ops/pixels_avx2.inl>
#include <qkern/simd/ops/x86.inl>
#include <qkern/simd/rows/rows.inl>

}  // namespace qkern::inline QKERN_ISA::detail::avx2

#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
