// SSE2, which every x86-64 CPU has. README.md says what each op must do.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>

#include <emmintrin.h>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail::sse2 {

#define QKERN_MM(name) _mm_##name
#define QKERN_MM_WHOLE(name) _mm_##name##_si128
#include <qkern/simd/ops/x86.inl>
#include <qkern/simd/ops/x86_vector_masks.inl>

QKERN_INLINE F32 select(Mask mask, F32 yes, F32 no) { return F32(select(mask, I32(yes), I32(no))); }
QKERN_INLINE I32 min(I32 a, I32 b) { return a < b ? a : b; }
QKERN_INLINE I32 max(I32 a, I32 b) { return a > b ? a : b; }
QKERN_INLINE U16 min(U16 a, U16 b) { return a - U16(_mm_subs_epu16(Bytes(a), Bytes(b))); }

QKERN_INLINE Bytes load_segments(const std::byte* first, Index /*stride*/) { return load_bytes(first); }
QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index /*segment*/) { store_bytes(to, x); }

/// Doubles the width of each element of `x`, which holds `Size`-byte parts of `Code`s.
template <class Code, Index Size>
QKERN_INLINE Vectors<Bytes, 2> widen(Bytes x) {
  if constexpr (std::is_unsigned_v<Code>) return zip<Size>(x, Bytes{});
  return zip<Size>(x, Size == 1 ? _mm_cmpgt_epi8(Bytes{}, x) : _mm_cmpgt_epi16(Bytes{}, x));
}

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Vectors<Bytes, 2> shorts;
  if constexpr (sizeof(Code) == 1) {
    shorts = widen<Code, 1>(load_bytes(from));
  } else {
    shorts = {load_bytes(from), load_bytes(from + 8)};
  }
  const Vectors<Bytes, 2> low = widen<Code, 2>(shorts[0]);
  const Vectors<Bytes, 2> high = widen<Code, 2>(shorts[1]);
  return {I32(low[0]), I32(low[1]), I32(high[0]), I32(high[1])};
}

#include <qkern/simd/ops/derived.inl>

// Overrides of the defaults.

QKERN_INLINE F32 load_first(const float* from, Index count) { return load_segment_start(from, count); }
QKERN_INLINE void store_first(float* to, Index count, F32 x) { store_segment_start(to, count, x); }

QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  return _mm_movemask_ps(_mm_or_ps(_mm_cmpunord_ps(x[0], x[1]), _mm_cmpunord_ps(x[2], x[3]))) != 0;
}

template <int Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  return _mm_shuffle_ps(x, x, Distance == 2 ? _MM_SHUFFLE(1, 0, 3, 2) : _MM_SHUFFLE(2, 3, 0, 1));
}

/// SSE2 shifts all lanes alike. So shift by each lane's count in turn, and keep that lane of the result.
template <bool Left>
QKERN_INLINE I32 shift_each(I32 x, I32 counts) {
  const Bytes even = Bytes(counts) & _mm_set1_epi64x(0xffff'ffff);
  const Bytes odd = _mm_srli_epi64(Bytes(counts), 32);
  Quad<Bytes> y{even, odd, _mm_srli_si128(even, 8), _mm_srli_si128(odd, 8)};
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) y[k] = Left ? _mm_sll_epi32(Bytes(x), y[k]) : _mm_sra_epi32(Bytes(x), y[k]);
  return I32(_mm_shuffle_ps(F32(_mm_unpacklo_epi64(y[0], y[1])), F32(_mm_unpackhi_epi64(y[2], y[3])),
                            _MM_SHUFFLE(3, 0, 3, 0)));
}

/// SSE2 multiplies only unsigned lanes. Adding 2^31 makes `x` one, and adds exactly `multiplier` to the result.
template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  const Bytes half = _mm_set1_epi64x(Rounds ? 1 << 30 : 0);
  const auto raised = Bytes(x ^ splat_bits(f32_sign));
  const Bytes even = _mm_add_epi64(_mm_mul_epu32(raised, Bytes(multiplier)), half);
  const Bytes odd =
      _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(raised, 32), _mm_srli_epi64(Bytes(multiplier), 32)), half);
  const Bytes products = _mm_srli_epi64(even, 31) | _mm_slli_epi64(_mm_srli_epi64(odd, 31), 32);
  return I32(_mm_sub_epi32(products, Bytes(multiplier)));
}

/// SSE2 has no 32-bit multiply, so this is `x * (factor % 128) + (x * 128) * (factor / 128)` in 16-bit lanes.
QKERN_INLINE I32 multiply_code(I32 x, std::int32_t factor) {
  const I32 pairs = (x & splat(0xffff)) | shift_left<16 + 7>(x);
  return I32(_mm_madd_epi16(Bytes(pairs), _mm_set1_epi32((factor >> 7) * 0x10000 + (factor & 127))));
}

QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  const Bytes bytes = pack_bytes<std::uint8_t>(pack_shorts(x[0], x[2]), pack_shorts(x[1], x[3]));
  const Bytes pairs = _mm_unpacklo_epi8(bytes, _mm_srli_si128(bytes, 8));
  return I32(_mm_unpacklo_epi16(pairs, _mm_srli_si128(pairs, 8)));
}

QKERN_INLINE __m128i load_windows(const std::byte* row, const std::int32_t* offsets) {
  return _mm_unpacklo_epi64(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(row + offsets[0])),
                            _mm_loadl_epi64(reinterpret_cast<const __m128i*>(row + offsets[1])));
}

#include <qkern/simd/ops/x86_pixels.inl>

QKERN_INLINE Bytes spread_pixels(Bytes x) {
  return _mm_unpacklo_epi64(_mm_unpacklo_epi32(x, _mm_srli_si128(x, 3)),
                            _mm_unpacklo_epi32(_mm_srli_si128(x, 6), _mm_srli_si128(x, 9)));
}

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  auto x = Bytes(pixels);
  if constexpr (Size == 1) {
    x = _mm_and_si128(x, _mm_set1_epi32(0xff));
    x = _mm_packus_epi16(_mm_packs_epi32(x, x), x);
  } else if constexpr (Size == 2) {
    x = _mm_packs_epi32(_mm_srai_epi32(_mm_slli_epi32(x, 16), 16), x);
  } else if constexpr (Size == 3) {  // Closes the gap within each 8 bytes, and then the one between them.
    x = _mm_or_si128(_mm_and_si128(x, _mm_set1_epi64x(0xff'ffff)),
                     _mm_and_si128(_mm_srli_epi64(x, 8), _mm_set1_epi64x(0xffff'ff00'0000)));
    x = _mm_or_si128(_mm_move_epi64(x), _mm_slli_si128(_mm_srli_si128(x, 8), 6));
  }
  __builtin_memcpy(to, &x, std::size_t{Size * lanes});
}

#include <qkern/simd/ops/defaults.inl>

#undef QKERN_MM
#undef QKERN_MM_WHOLE

}  // namespace qkern::inline QKERN_ISA::detail::sse2
