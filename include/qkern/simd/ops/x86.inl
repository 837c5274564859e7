// The primitives that the x86 targets spell alike. QKERN_MM(add_ps) names the intrinsic of the target's width.

using F32 [[gnu::vector_size(4 * Tag::lanes)]] = float;
using F64 [[gnu::vector_size(4 * Tag::lanes)]] = double;
using I32 [[gnu::vector_size(4 * Tag::lanes)]] = std::int32_t;
using I16 [[gnu::vector_size(4 * Tag::lanes)]] = std::int16_t;
using U16 [[gnu::vector_size(4 * Tag::lanes)]] = std::uint16_t;
using Bytes [[gnu::vector_size(4 * Tag::lanes)]] = long long;  // The type that integer intrinsics take.

#include <qkern/simd/ops/vectors.inl>

// A cast between these types keeps the bits, and costs the compiler less than a call of `as`.

QKERN_INLINE F32 splat(float value) { return QKERN_MM(set1_ps)(value); }
QKERN_INLINE I32 splat(std::int32_t value) { return I32(QKERN_MM(set1_epi32)(value)); }
QKERN_INLINE Bytes load_bytes(const void* from) { return QKERN_MM_WHOLE(loadu)(static_cast<const Bytes*>(from)); }
QKERN_INLINE void store_bytes(void* to, Bytes x) { QKERN_MM_WHOLE(storeu)(static_cast<Bytes*>(to), x); }
QKERN_INLINE F32 load(const float* from) { return QKERN_MM(loadu_ps)(from); }
QKERN_INLINE I32 load(const std::int32_t* from) { return I32(load_bytes(from)); }
QKERN_INLINE void store(float* to, F32 x) { QKERN_MM(storeu_ps)(to, x); }
QKERN_INLINE void store(std::int32_t* to, I32 x) { store_bytes(to, Bytes(x)); }

QKERN_INLINE F32 min(F32 a, F32 b) { return QKERN_MM(min_ps)(a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return QKERN_MM(max_ps)(a, b); }
QKERN_INLINE F32 divide(F32 a, F32 b) { return QKERN_MM(div_ps)(a, b); }
QKERN_INLINE F32 square_root(F32 x) { return QKERN_MM(sqrt_ps)(x); }
QKERN_INLINE F32 rounded_product(F32 a, F32 b) {
  F32 product = a * b;
  QKERN_HIDE(product);
  return product;
}

QKERN_INLINE F32 to_float(I32 x) { return QKERN_MM(cvtepi32_ps)(Bytes(x)); }
QKERN_INLINE I32 truncate(F32 x) { return I32(QKERN_MM(cvttps_epi32)(x)); }
QKERN_INLINE I32 round_even(F32 x) { return I32(QKERN_MM(cvtps_epi32)(x)); }
template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return I32(QKERN_MM(slli_epi32)(Bytes(x), Bits));
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return x >> Bits;
}
QKERN_INLINE I32 shift_right_by(I32 x, int bits) { return x >> bits; }

QKERN_INLINE I16 min(I16 a, I16 b) { return I16(QKERN_MM(min_epi16)(Bytes(a), Bytes(b))); }
QKERN_INLINE I16 max(I16 a, I16 b) { return I16(QKERN_MM(max_epi16)(Bytes(a), Bytes(b))); }
QKERN_INLINE I16 add_saturated(I16 a, I16 b) { return I16(QKERN_MM(adds_epi16)(Bytes(a), Bytes(b))); }
QKERN_INLINE I16 multiply_high(I16 a, I16 b) { return I16(QKERN_MM(mulhi_epi16)(Bytes(a), Bytes(b))); }
QKERN_INLINE U16 multiply_high(U16 a, U16 b) { return U16(QKERN_MM(mulhi_epu16)(Bytes(a), Bytes(b))); }
QKERN_INLINE I16 pack_shorts(I32 a, I32 b) { return I16(QKERN_MM(packs_epi32)(Bytes(a), Bytes(b))); }

QKERN_INLINE __m128i load_segment(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
QKERN_INLINE void store_one_segment(void* to, __m128i x) { _mm_storeu_si128(static_cast<__m128i*>(to), x); }

template <class Code>
QKERN_INLINE Bytes pack_bytes(I16 low, I16 high) {
  if constexpr (std::is_signed_v<Code>) return QKERN_MM(packs_epi16)(Bytes(low), Bytes(high));
  return QKERN_MM(packus_epi16)(Bytes(low), Bytes(high));
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  if constexpr (Size == 1) return {QKERN_MM(unpacklo_epi8)(a, b), QKERN_MM(unpackhi_epi8)(a, b)};
  if constexpr (Size == 2) return {QKERN_MM(unpacklo_epi16)(a, b), QKERN_MM(unpackhi_epi16)(a, b)};
  if constexpr (Size == 4) return {QKERN_MM(unpacklo_epi32)(a, b), QKERN_MM(unpackhi_epi32)(a, b)};
}

// The overrides that they share, and their helpers.

QKERN_INLINE void stream(void* to, Bytes x) { QKERN_MM_WHOLE(stream)(static_cast<Bytes*>(to), x); }
QKERN_INLINE void stream_segment(void* to, const void* from) {
  _mm_stream_si128(static_cast<__m128i*>(to), load_segment(from));
}

/// The sum is one of integers, since a prefetch may point beyond a buffer and a pointer may not.
QKERN_INLINE const void* beyond(const void* from, Index offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(offset));
}
QKERN_INLINE void prefetch(const void* from, Index offset) { __builtin_prefetch(beyond(from, offset), 0, 3); }
QKERN_INLINE void prefetch_far(const void* from, Index offset) { __builtin_prefetch(beyond(from, offset), 0, 2); }

template <int Bits>
QKERN_INLINE I16 shift_shorts_right(I16 x) {
  return x >> Bits;
}

QKERN_INLINE I32 multiply_pairs(I32 a, I32 b) { return I32(QKERN_MM(madd_epi16)(Bytes(a), Bytes(b))); }

/// Lanes 0 and 2 of each segment of `a`, and then those of `b`.
QKERN_INLINE I32 even_lanes(Bytes a, Bytes b) {
  return I32(QKERN_MM(shuffle_ps)(F32(a), F32(b), _MM_SHUFFLE(2, 0, 2, 0)));
}
