// AVX2 with FMA and F16C, compiled whatever the user's flags and picked at run time.
// README.md says what each op must do.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>
#include <qkern/simd/ops/x86_pragmas.hpp>

#include <immintrin.h>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

QKERN_BEGIN_AVX2

namespace qkern::inline QKERN_ISA::detail::avx2 {

#define QKERN_MM(name) _mm256_##name
#define QKERN_MM_WHOLE(name) _mm256_##name##_si256
#include <qkern/simd/ops/x86.inl>
#include <qkern/simd/ops/x86_avx.inl>
#include <qkern/simd/ops/x86_vector_masks.inl>

QKERN_INLINE F32 select(Mask mask, F32 yes, F32 no) { return _mm256_blendv_ps(no, yes, F32(mask.bits)); }

QKERN_INLINE Bytes load_segments(const std::byte* first, Index stride) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_segment(first)), load_segment(first + stride), 1);
}

QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index segment) {
  store_one_segment(to, segment == 0 ? _mm256_castsi256_si128(x) : _mm256_extracti128_si256(x, 1));
}

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Quad<I32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    if constexpr (sizeof(Code) == 1) {
      const __m128i codes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from + k * lanes));
      result[k] = I32(std::is_signed_v<Code> ? _mm256_cvtepi8_epi32(codes) : _mm256_cvtepu8_epi32(codes));
    } else {
      const __m128i codes = load_segment(from + k * lanes);
      result[k] = I32(std::is_signed_v<Code> ? _mm256_cvtepi16_epi32(codes) : _mm256_cvtepu16_epi32(codes));
    }
  }
  return result;
}

#include <qkern/simd/ops/derived.inl>

// Overrides of the defaults.

QKERN_INLINE Bytes shuffle_segments(Bytes x, __m128i order) {
  return select_bytes(x, _mm256_broadcastsi128_si256(order));
}

QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  const F32 unordered = _mm256_or_ps(_mm256_cmp_ps(x[0], x[1], _CMP_UNORD_Q), _mm256_cmp_ps(x[2], x[3], _CMP_UNORD_Q));
  return _mm256_movemask_ps(unordered) != 0;
}

/// As unsigned integers, negative floats order by their size, and as signed ones the positive do. So two integer
/// minimums clamp, and leave the multipliers' ports free.
QKERN_INLINE F32 round_within(F32 x, F32 lowest, F32 highest) {
  const auto whole = Bytes(_mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC));
  return F32(_mm256_min_epi32(_mm256_min_epu32(whole, Bytes(lowest)), Bytes(highest)));
}

template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  const Bytes half = _mm256_set1_epi64x(Rounds ? 1 << 30 : 0);
  const Bytes even = _mm256_mul_epi32(Bytes(x), Bytes(multiplier)) + half;
  const Bytes odd = _mm256_mul_epi32(_mm256_srli_epi64(Bytes(x), 32), _mm256_srli_epi64(Bytes(multiplier), 32));
  return I32(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd + half, 1), 0xaa));
}

QKERN_INLINE F32 load_first(const float* from, Index count) {
  if (count < 4) return _mm256_zextps128_ps256(load_segment_start(from, count));
  const F32 low = _mm256_zextps128_ps256(_mm_loadu_ps(from));
  return count == 4 ? low : _mm256_insertf128_ps(low, load_segment_start(from + 4, count - 4), 1);
}

QKERN_INLINE void store_first(float* to, Index count, F32 x) {
  if (count < 4) return store_segment_start(to, count, _mm256_castps256_ps128(x));
  _mm_storeu_ps(to, _mm256_castps256_ps128(x));
  if (count > 4) store_segment_start(to + 4, count - 4, _mm256_extractf128_ps(x, 1));
}

template <int Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  if constexpr (Distance == 4) return _mm256_permute2f128_ps(x, x, 1);
  return _mm256_shuffle_ps(x, x, Distance == 2 ? _MM_SHUFFLE(1, 0, 3, 2) : _MM_SHUFFLE(2, 3, 0, 1));
}

/// Packs work within segments, so a last permute restores the order.
QKERN_INLINE void store_packed_bytes(void* to, Bytes x) {
  store_bytes(to, _mm256_permutevar8x32_epi32(x, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

template <class Code>
QKERN_INLINE void store_shorts(Code* to, I16 low, I16 high) {
  if constexpr (sizeof(Code) == 1) {
    store_packed_bytes(to, pack_bytes<Code>(low, high));
  } else {
    store_bytes(to, _mm256_permute4x64_epi64(Bytes(low), _MM_SHUFFLE(3, 1, 2, 0)));
    store_bytes(to + 2 * lanes, _mm256_permute4x64_epi64(Bytes(high), _MM_SHUFFLE(3, 1, 2, 0)));
  }
}

QKERN_INLINE I32 join_halves(I32 a, I32 b) { return I32(_mm256_blend_epi16(Bytes(a), Bytes(b), 0xaa)); }
QKERN_INLINE I32 zip_high_halves(I32 a, I32 b) { return join_halves(I32(_mm256_srli_epi32(Bytes(a), 16)), b); }

/// Taking the two vectors' lanes in turns needs two instructions, where keeping their order needs three.
QKERN_INLINE I16 high_shorts(I32 a, I32 b) { return I16(zip_high_halves(a, b)); }

template <class Code>
QKERN_INLINE void store_high_shorts(Code* to, I16 low, I16 high) {
  const __m128i order = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
  store_bytes(to,
              shuffle_segments(_mm256_permute4x64_epi64(pack_bytes<Code>(low, high), _MM_SHUFFLE(3, 1, 2, 0)), order));
}

/// Rounds to nearest even, in two steps. Adding a half rounds ties up, and leaves them a low half of 0. Adding 0xfffe
/// to the low halves then saturates all but those, which gives the mask that clears the last bit of a tie's top.
QKERN_INLINE void store_rounded_tops(std::uint16_t* to, const Quad<I32>& x) {
  const __m128i lows_first = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  QKERN_UNROLL
  for (int k = 0; k < 4; k += 2) {
    const Bytes a = shuffle_segments(_mm256_add_epi32(Bytes(x[k]), Bytes(splat(0x8000))), lows_first);
    const Bytes b = shuffle_segments(_mm256_add_epi32(Bytes(x[k + 1]), Bytes(splat(0x8000))), lows_first);
    const Bytes kept = _mm256_adds_epu16(_mm256_unpacklo_epi64(a, b), Bytes(splat_shorts(-2)));
    store_bytes(to + k * lanes, _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(a, b) & kept, _MM_SHUFFLE(3, 1, 2, 0)));
  }
}

/// A load can fill both segments, and each then picks its own four shorts.
QKERN_INLINE Quad<I32> load_top_shorts(const std::uint16_t* from) {
  const Bytes order = _mm256_setr_epi16(-1, 0x0100, -1, 0x0302, -1, 0x0504, -1, 0x0706,  //
                                        -1, 0x0908, -1, 0x0b0a, -1, 0x0d0c, -1, 0x0f0e);
  Quad<I32> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k)
    x[k] = I32(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_segment(from + k * lanes)), order));
  return x;
}

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = _mm256_cvtph_ps(load_segment(from + k * lanes));
  return result;
}

QKERN_INLINE void store_f16(std::uint16_t* to, const Quad<F32>& values) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) store_one_segment(to + k * lanes, _mm256_cvtps_ph(values[k], _MM_FROUND_TO_NEAREST_INT));
}

QKERN_INLINE Bytes among_sixteen(const std::byte* entries, Bytes index) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_segment(entries)), index);
}

/// A shuffle gives zero if the index has its top bit set, which picks a half of the table. Bits 6 to 4 pick by blends.
QKERN_INLINE void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table) {
  for (Index i = 0; i < n; i += quad_lanes) {
    const Bytes index = load_bytes(from + i);
    const Bytes flipped = index ^ _mm256_set1_epi8(-128);
    Vectors<Bytes, 8> x;
    QKERN_UNROLL
    for (int k = 0; k < 8; ++k)
      x[k] = among_sixteen(table + Index{16} * k, index) | among_sixteen(table + Index{16} * (k + 8), flipped);
    Bytes choice = index;
    QKERN_UNROLL
    for (int level = 2; level >= 0; --level) {
      choice = _mm256_add_epi8(choice, choice);
      QKERN_UNROLL
      for (int k = 0; k < 1 << level; ++k) x[k] = _mm256_blendv_epi8(x[k], x[k + (1 << level)], choice);
    }
    store_bytes(to + i, x[0]);
  }
}

QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  const Bytes bytes = pack_bytes<std::uint8_t>(pack_shorts(x[0], x[1]), pack_shorts(x[2], x[3]));
  return I32(shuffle_segments(bytes, _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)));
}

QKERN_INLINE Bytes load_windows(const std::byte* row, const std::int32_t* offsets) {
  return load_four_windows(row, offsets);
}

#include <qkern/simd/ops/x86_avx_pixels.inl>

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  if constexpr (Size == 4) return store_bytes(to, Bytes(pixels));
  // Closes the gaps within each segment, and then the one between them.
  const __m128i order = Size == 1   ? _mm_setr_epi8(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : Size == 2 ? _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0)
                                    : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  const I32 place{0, 1, 2, 3, 4, 5, 6, 7};
  const I32 source = select(less(place, splat(Size)), place, place + splat(4 - Size));
  const Bytes x = _mm256_permutevar8x32_epi32(shuffle_segments(Bytes(pixels), order), Bytes(source));
  if constexpr (Size == 1) _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm256_castsi256_si128(x));
  if constexpr (Size >= 2) store_one_segment(to, _mm256_castsi256_si128(x));
  if constexpr (Size == 3) _mm_storel_epi64(reinterpret_cast<__m128i*>(to + 16), _mm256_extracti128_si256(x, 1));
}

#include <qkern/simd/ops/avx2_channels.inl>
#include <qkern/simd/ops/defaults.inl>

#undef QKERN_MM
#undef QKERN_MM_WHOLE

}  // namespace qkern::inline QKERN_ISA::detail::avx2

QKERN_END_TARGET
