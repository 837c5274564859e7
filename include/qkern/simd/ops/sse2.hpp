// SSE2, which every x86-64 CPU has. simd/ops/README.md says what each op must do.
#pragma once

#include <qkern/simd/row_types.hpp>

#include <emmintrin.h>
#include <xsimd/xsimd.hpp>

namespace qkern::inline QKERN_ISA::detail::sse2 {

/// xsimd's SSE2 under a name of our own, so that its functions are kept apart by flags as ours are (core/abi.hpp).
struct Arch : xsimd::sse2 {};

}  // namespace qkern::inline QKERN_ISA::detail::sse2

namespace xsimd::types {
XSIMD_DECLARE_SIMD_REGISTER(float, qkern::detail::sse2::Arch, __m128);
XSIMD_DECLARE_SIMD_REGISTER(double, qkern::detail::sse2::Arch, __m128d);
// Only int is used, but xsimd's overloads name the others.
XSIMD_DECLARE_SIMD_REGISTER(int, qkern::detail::sse2::Arch, __m128i);
XSIMD_DECLARE_SIMD_REGISTER(unsigned, qkern::detail::sse2::Arch, __m128i);
XSIMD_DECLARE_SIMD_REGISTER(std::int64_t, qkern::detail::sse2::Arch, __m128i);
XSIMD_DECLARE_SIMD_REGISTER(std::uint64_t, qkern::detail::sse2::Arch, __m128i);
}  // namespace xsimd::types

namespace qkern::inline QKERN_ISA::detail::sse2 {

inline constexpr Target target = Target::Sse2;
inline bool cpu_supports() { return true; }

#include <qkern/simd/ops/portable.inl>

template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return _mm_slli_epi32(x, Bits);
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return _mm_srai_epi32(x, Bits);
}

/// SSE2 shifts all lanes alike. So shift by each lane's count in turn, and keep that lane of the result.
template <bool Left>
QKERN_INLINE I32 shift_each(__m128i x, __m128i bits) {
  const __m128i even = _mm_and_si128(bits, _mm_set1_epi64x(0xffff'ffff));
  const __m128i odd = _mm_srli_epi64(bits, 32);
  const Quad<I32> counts{even, odd, _mm_srli_si128(even, 8), _mm_srli_si128(odd, 8)};
  Quad<I32> shifted;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) shifted[k] = Left ? _mm_sll_epi32(x, counts[k]) : _mm_sra_epi32(x, counts[k]);
  return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(_mm_unpacklo_epi64(shifted[0], shifted[1])),
                                         _mm_castsi128_ps(_mm_unpackhi_epi64(shifted[2], shifted[3])),
                                         _MM_SHUFFLE(3, 0, 3, 0)));
}
QKERN_INLINE I32 shift_left_by(I32 x, I32 bits) { return shift_each<true>(x, bits); }
QKERN_INLINE I32 shift_right_by(I32 x, I32 bits) { return shift_each<false>(x, bits); }

/// SSE2 multiplies only unsigned lanes. Adding 2^31 makes `x` one, and adds exactly `multiplier` to the result.
template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  const __m128i half = _mm_set1_epi64x(Rounds ? 1 << 30 : 0);
  const __m128i raised = _mm_xor_si128(x, _mm_set1_epi32(std::numeric_limits<std::int32_t>::min()));
  const __m128i even = _mm_add_epi64(_mm_mul_epu32(raised, multiplier), half);
  const __m128i odd = _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(raised, 32), _mm_srli_epi64(multiplier, 32)), half);
  const __m128i products = _mm_or_si128(_mm_srli_epi64(even, 31), _mm_slli_epi64(_mm_srli_epi64(odd, 31), 32));
  return _mm_sub_epi32(products, multiplier);
}

QKERN_INLINE I32 max_unsigned(I32 a, I32 b) {
  const I32 sign = splat(std::numeric_limits<std::int32_t>::min());
  return max(a ^ sign, b ^ sign) ^ sign;
}

QKERN_INLINE F32 to_float(I32 x) { return _mm_cvtepi32_ps(x); }
QKERN_INLINE I32 truncate(F32 x) { return _mm_cvttps_epi32(x); }
QKERN_INLINE I32 round_even(F32 x) { return _mm_cvtps_epi32(x); }
QKERN_INLINE bool any_not_below(F32 a, F32 b) { return _mm_movemask_ps(_mm_cmpnlt_ps(a, b)) != 0; }
QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  return _mm_movemask_ps(_mm_or_ps(_mm_cmpunord_ps(x[0], x[1]), _mm_cmpunord_ps(x[2], x[3]))) != 0;
}
QKERN_INLINE F32 zero_if_nan(F32 x) { return _mm_and_ps(x, _mm_cmpord_ps(x, x)); }
QKERN_INLINE F32 min(F32 a, F32 b) { return _mm_min_ps(a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return _mm_max_ps(a, b); }
QKERN_INLINE F32 keep_if_greater(I32 a, I32 b, F32 x) { return _mm_and_ps(_mm_castsi128_ps(_mm_cmpgt_epi32(a, b)), x); }
QKERN_INLINE F32 divide(F32 a, F32 b) { return _mm_div_ps(a, b); }
inline constexpr bool fuses_multiply_add = false;
QKERN_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return a * b + c; }
QKERN_INLINE F32 rsqrt_estimate(F32 x) { return _mm_rsqrt_ps(x); }

struct Bytes {
  __m128i data;
};

QKERN_INLINE __m128i load_bits(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
QKERN_INLINE void store_bits(void* to, __m128i x) { _mm_storeu_si128(static_cast<__m128i*>(to), x); }

QKERN_INLINE void store_bytes(std::byte* to, Bytes x) { store_bits(to, x.data); }
QKERN_INLINE void stream(float* to, F32 x) { _mm_stream_ps(to, x); }

#include <qkern/simd/ops/shuffles_sse2.inl>

/// Doubles the width of each element of `x`, which holds `Size`-byte parts of `Code`s.
template <class Code, Index Size>
QKERN_INLINE Vectors<Bytes, 2> widen(Bytes x) {
  __m128i extension = _mm_setzero_si128();
  if constexpr (std::is_signed_v<Code>) {
    extension = Size == 1 ? _mm_cmpgt_epi8(extension, x.data) : _mm_cmpgt_epi16(extension, x.data);
  }
  return zip<Size>(x, {extension});
}

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Vectors<Bytes, 2> shorts;
  if constexpr (sizeof(Code) == 1) {
    shorts = widen<Code, 1>({load_bits(from)});
  } else {
    shorts = {{{load_bits(from)}, {load_bits(from + 8)}}};
  }
  const Vectors<Bytes, 2> low = widen<Code, 2>(shorts[0]);
  const Vectors<Bytes, 2> high = widen<Code, 2>(shorts[1]);
  return {low[0].data, low[1].data, high[0].data, high[1].data};
}

#include <qkern/simd/ops/halves_sse2.inl>

inline constexpr bool conversions_saturate = false;

#include <qkern/simd/ops/derived.inl>
#include <qkern/simd/ops/lanes_sse2.inl>
#include <qkern/simd/ops/pixels_sse2.inl>
#include <qkern/simd/ops/raised_channels.inl>
#include <qkern/simd/ops/software_f16.inl>
#include <qkern/simd/ops/software_lookup.inl>
#include <qkern/simd/ops/x86.inl>
#include <qkern/simd/rows/rows.inl>

}  // namespace qkern::inline QKERN_ISA::detail::sse2
