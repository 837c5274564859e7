// AVX-512 as Ice Lake and Zen 4 have it, compiled whatever the user's flags and picked at run time.
// README.md says what each op must do.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>
#include <qkern/simd/ops/avx512_orders.hpp>
#include <qkern/simd/ops/x86_pragmas.hpp>

#include <immintrin.h>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

// g++ 12 takes the unused operand of its own intrinsics for an uninitialized variable.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wsign-conversion"  // Unoptimized, some are macros that pass a mask as signed.
#endif

QKERN_BEGIN_AVX512

namespace qkern::inline QKERN_ISA::detail::avx512 {

#define QKERN_MM(name) _mm512_##name
#define QKERN_MM_WHOLE(name) _mm512_##name##_si512
#include <qkern/simd/ops/x86.inl>
#include <qkern/simd/ops/x86_avx.inl>

struct Mask {
  __mmask16 bits;
};

QKERN_INLINE Mask less(F32 a, F32 b) { return {_mm512_cmp_ps_mask(a, b, _CMP_LT_OS)}; }
QKERN_INLINE Mask less(I32 a, I32 b) { return {_mm512_cmplt_epi32_mask(Bytes(a), Bytes(b))}; }
QKERN_INLINE Mask equal(F32 a, F32 b) { return {_mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)}; }
QKERN_INLINE Mask equal(I32 a, I32 b) { return {_mm512_cmpeq_epi32_mask(Bytes(a), Bytes(b))}; }
QKERN_INLINE Mask both(Mask a, Mask b) { return {_kand_mask16(a.bits, b.bits)}; }
QKERN_INLINE bool all(Mask mask) { return mask.bits == 0xffff; }
QKERN_INLINE bool any_equal(I16 a, I16 b) { return _mm512_cmpeq_epi16_mask(Bytes(a), Bytes(b)) != 0; }
QKERN_INLINE F32 select(Mask mask, F32 yes, F32 no) { return _mm512_mask_blend_ps(mask.bits, no, yes); }
QKERN_INLINE I32 select(Mask mask, I32 yes, I32 no) {
  return I32(_mm512_mask_blend_epi32(mask.bits, Bytes(no), Bytes(yes)));
}

/// A broadcast under a mask is a load and a blend, where an insert would need a shuffle unit.
QKERN_INLINE Bytes load_segments(const std::byte* first, Index stride) {
  Bytes x = _mm512_broadcast_i32x4(load_segment(first));
  x = _mm512_mask_broadcast_i32x4(x, 0x00f0, load_segment(first + stride));
  x = _mm512_mask_broadcast_i32x4(x, 0x0f00, load_segment(first + 2 * stride));
  return _mm512_mask_broadcast_i32x4(x, 0xf000, load_segment(first + 3 * stride));
}

QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index segment) {
  store_one_segment(to, segment == 0   ? _mm512_castsi512_si128(x)
                        : segment == 1 ? _mm512_extracti32x4_epi32(x, 1)
                        : segment == 2 ? _mm512_extracti32x4_epi32(x, 2)
                                       : _mm512_extracti32x4_epi32(x, 3));
}

QKERN_INLINE __m256i load_two_segments(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
QKERN_INLINE void store_two_segments(void* to, __m256i x) { _mm256_storeu_si256(static_cast<__m256i*>(to), x); }

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Quad<I32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    if constexpr (sizeof(Code) == 1) {
      const __m128i codes = load_segment(from + k * lanes);
      result[k] = I32(std::is_signed_v<Code> ? _mm512_cvtepi8_epi32(codes) : _mm512_cvtepu8_epi32(codes));
    } else {
      const __m256i codes = load_two_segments(from + k * lanes);
      result[k] = I32(std::is_signed_v<Code> ? _mm512_cvtepi16_epi32(codes) : _mm512_cvtepu16_epi32(codes));
    }
  }
  return result;
}

#include <qkern/simd/ops/derived.inl>

// Overrides of the defaults.

QKERN_INLINE Bytes permute_bytes(Bytes x, Bytes order) { return _mm512_permutexvar_epi8(order, x); }
QKERN_INLINE Bytes permuted(Bytes x, const ByteOrder& order) { return permute_bytes(x, load_bytes(&order)); }
QKERN_INLINE Bytes permuted(Bytes a, Bytes b, const ByteOrder& order) {
  return _mm512_permutex2var_epi8(a, load_bytes(&order), b);
}

QKERN_INLINE F32 rsqrt_estimate(F32 x) { return _mm512_rsqrt14_ps(x); }
QKERN_INLINE F32 keep_if(Mask mask, F32 x) { return _mm512_maskz_mov_ps(mask.bits, x); }
QKERN_INLINE F32 add_if(Mask mask, F32 sum, F32 x) { return _mm512_mask_add_ps(sum, mask.bits, sum, x); }

QKERN_INLINE bool any_nan(const Quad<F32>& x) {
  return _mm512_mask_cmp_ps_mask(_mm512_cmp_ps_mask(x[0], x[1], _CMP_ORD_Q), x[2], x[3], _CMP_ORD_Q) != 0xffff;
}

template <bool Rounds>
QKERN_INLINE I32 multiply_q31(I32 x, I32 multiplier) {
  const Bytes half = _mm512_set1_epi64(Rounds ? 1 << 30 : 0);
  const Bytes even = _mm512_mul_epi32(Bytes(x), Bytes(multiplier)) + half;
  const Bytes odd = _mm512_mul_epi32(_mm512_srli_epi64(Bytes(x), 32), _mm512_srli_epi64(Bytes(multiplier), 32));
  return I32(_mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 31), _mm512_slli_epi64(odd + half, 1)));
}

QKERN_INLINE I32 add_pair_products(I32 sum, I32 a, I32 b) {
  return I32(_mm512_dpwssd_epi32(Bytes(sum), Bytes(a), Bytes(b)));
}

QKERN_INLINE I32 add_byte_products(I32 sum, I32 a, I32 b) {
  return I32(_mm512_dpbusd_epi32(Bytes(sum), Bytes(a), Bytes(b)));
}

QKERN_INLINE __mmask16 first_lanes(Index count) { return static_cast<__mmask16>((1U << count) - 1); }
QKERN_INLINE F32 load_first(const float* from, Index count) { return _mm512_maskz_loadu_ps(first_lanes(count), from); }
QKERN_INLINE void store_first(float* to, Index count, F32 x) {
  count == 1 ? _mm_store_ss(to, _mm512_castps512_ps128(x)) : _mm512_mask_storeu_ps(to, first_lanes(count), x);
}

QKERN_INLINE Bytes load_once(const void* from) {
  Bytes x = load_bytes(from);
  QKERN_HIDE(x);
  return x;
}

QKERN_INLINE void move_bytes(std::byte* to, std::uint64_t written, const std::byte* from, std::uint64_t read,
                             Bytes order) {
  _mm512_mask_storeu_epi8(to, written, permute_bytes(_mm512_maskz_loadu_epi8(read, from), order));
}

template <int Distance>
QKERN_INLINE F32 exchanged(F32 x) {
  constexpr int order = Distance == 2 || Distance == 8 ? _MM_SHUFFLE(1, 0, 3, 2) : _MM_SHUFFLE(2, 3, 0, 1);
  if constexpr (Distance >= 4) return _mm512_shuffle_f32x4(x, x, order);
  return _mm512_shuffle_ps(x, x, order);
}

QKERN_INLINE Vectors<Bytes, 2> load_alternate_segments(const std::byte* first) {
  const Bytes a = load_bytes(first);
  const Bytes b = load_bytes(first + sizeof a);
  return {_mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(2, 0, 2, 0)), _mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(3, 1, 3, 1))};
}

QKERN_INLINE Quad<Bytes> transposed_segments(const Quad<Bytes>& x) {
  constexpr int lower = _MM_SHUFFLE(1, 0, 1, 0);
  constexpr int upper = _MM_SHUFFLE(3, 2, 3, 2);
  constexpr int even = _MM_SHUFFLE(2, 0, 2, 0);
  constexpr int odd = _MM_SHUFFLE(3, 1, 3, 1);
  const Quad<Bytes> y{_mm512_shuffle_i32x4(x[0], x[1], lower), _mm512_shuffle_i32x4(x[2], x[3], lower),
                      _mm512_shuffle_i32x4(x[0], x[1], upper), _mm512_shuffle_i32x4(x[2], x[3], upper)};
  return {_mm512_shuffle_i32x4(y[0], y[1], even), _mm512_shuffle_i32x4(y[0], y[1], odd),
          _mm512_shuffle_i32x4(y[2], y[3], even), _mm512_shuffle_i32x4(y[2], y[3], odd)};
}

QKERN_INLINE Quad<Bytes> load_segment_columns(const std::byte* first, Index stride) {
  return transposed_segments(
      {load_bytes(first), load_bytes(first + stride), load_bytes(first + 2 * stride), load_bytes(first + 3 * stride)});
}

template <class Code>
QKERN_INLINE void store_shorts(Code* to, I16 low, I16 high) {
  if constexpr (sizeof(Code) == 1) {
    store_bytes(to, permuted(pack_bytes<Code>(low, high), packed_order<4, 4>));
  } else {
    store_bytes(to, permuted(Bytes(low), packed_order<8, 2>));
    store_bytes(to + 2 * lanes, permuted(Bytes(high), packed_order<8, 2>));
  }
}

/// A shuffle under a mask moves the halves of `a` in beside those of `b`.
QKERN_INLINE I32 zip_high_halves(I32 a, I32 b) {
  return I32(_mm512_mask_shuffle_epi8(Bytes(b), 0x3333'3333'3333'3333, Bytes(a),
                                      _mm512_set4_epi32(0x0f0e, 0x0b0a, 0x0706, 0x0302)));
}

QKERN_INLINE I32 join_halves(I32 a, I32 b) { return I32(_mm512_mask_blend_epi16(0xaaaa'aaaa, Bytes(a), Bytes(b))); }

/// The two vectors' lanes take turns.
QKERN_INLINE I16 high_shorts(I32 a, I32 b) { return I16(zip_high_halves(a, b)); }

template <class Code>
QKERN_INLINE void store_high_shorts(Code* to, I16 low, I16 high) {
  store_bytes(to, permuted(pack_bytes<Code>(low, high), alternated_order));
}

QKERN_INLINE Quad<I32> load_top_shorts(const std::uint16_t* from) {
  const Vectors<Bytes, 2> shorts{load_bytes(from), load_bytes(from + 2 * lanes)};
  Quad<I32> x;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    const Bytes order = load_bytes(k % 2 == 0 ? &zipped_order<2, 0> : &zipped_order<2, 1>);
    x[k] = I32(_mm512_maskz_permutexvar_epi8(0xcccc'cccc'cccc'cccc, order, shorts[k / 2]));
  }
  return x;
}

QKERN_INLINE void store_top_shorts(std::uint16_t* to, const Quad<I32>& x) {
  store_bytes(to, permuted(Bytes(x[0]), Bytes(x[1]), alternate_order<2, 1>));
  store_bytes(to + 2 * lanes, permuted(Bytes(x[2]), Bytes(x[3]), alternate_order<2, 1>));
}

/// Adding a half rounds ties up, and leaves them a low half of 0. Those then lose the last bit of their top.
QKERN_INLINE void store_rounded_tops(std::uint16_t* to, const Quad<I32>& x) {
  QKERN_UNROLL
  for (int k = 0; k < 4; k += 2) {
    const Bytes a = _mm512_add_epi32(Bytes(x[k]), Bytes(splat(0x8000)));
    const Bytes b = _mm512_add_epi32(Bytes(x[k + 1]), Bytes(splat(0x8000)));
    const Bytes kept = _mm512_adds_epu16(permuted(a, b, alternate_order<2, 0>), Bytes(splat_shorts(-2)));
    store_bytes(to + k * lanes, permuted(a, b, alternate_order<2, 1>) & kept);
  }
}

QKERN_INLINE Quad<F32> load_f16(const std::uint16_t* from) {
  Quad<F32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) result[k] = _mm512_cvtph_ps(load_two_segments(from + k * lanes));
  return result;
}

QKERN_INLINE void store_f16(std::uint16_t* to, const Quad<F32>& values) {
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) store_two_segments(to + k * lanes, _mm512_cvtps_ph(values[k], _MM_FROUND_TO_NEAREST_INT));
}

/// A permute of two vectors looks up seven bits, and the eighth picks a half of the table.
QKERN_INLINE void look_up(Index n, std::byte* to, const std::byte* from, const std::byte* table) {
  const Quad<Bytes> entries{load_bytes(table), load_bytes(table + 64), load_bytes(table + 128),
                            load_bytes(table + 192)};
  for (Index i = 0; i < n; i += quad_lanes) {
    const Bytes index = load_bytes(from + i);
    store_bytes(to + i, _mm512_mask_blend_epi8(_mm512_movepi8_mask(index),
                                               _mm512_permutex2var_epi8(entries[0], index, entries[1]),
                                               _mm512_permutex2var_epi8(entries[2], index, entries[3])));
  }
}

QKERN_INLINE I32 saturated_bytes(const Quad<I32>& x) {
  const Bytes bytes = pack_bytes<std::uint8_t>(pack_shorts(x[0], x[1]), pack_shorts(x[2], x[3]));
  return I32(select_bytes(bytes, _mm512_set4_epi32(0x0f0b'0703, 0x0e0a'0602, 0x0d09'0501, 0x0c08'0400)));
}

/// Windows 0, 1, 4, 5, 8, 9, 12 and 13. Broadcasts under masks would need more mask registers than there are.
QKERN_INLINE Bytes load_windows(const std::byte* row, const std::int32_t* offsets) {
  return _mm512_inserti64x4(_mm512_castsi256_si512(load_four_windows(row, offsets)),
                            load_four_windows(row, offsets + 8), 1);
}

#include <qkern/simd/ops/x86_avx_pixels.inl>

/// Where the pixels of each eight lanes lie within two vectors of a row, a permute picks them.
template <int Size>
QKERN_INLINE Vectors<Vectors<I32, 2>, 2> load_neighbours_in_order(const std::byte* upper, const std::byte* lower,
                                                                  const std::int32_t* offsets, Index row_bytes) {
  const Index first = offsets[0];
  const Index second = offsets[8];
  if (offsets[7] - first > 120 || offsets[15] - second > 120 || second + 128 > row_bytes) [[unlikely]]
    return {load_neighbours<Size>(upper, offsets), load_neighbours<Size>(lower, offsets)};
  const Bytes steps = load_bytes(&neighbour_steps<Size>);
  const Bytes low = _mm512_add_epi8(permuted(Bytes(load(offsets) - splat(offsets[0])), offset_order<0>), steps);
  const Bytes high = _mm512_add_epi8(permuted(Bytes(load(offsets) - splat(offsets[8])), offset_order<1>), steps);
  Vectors<Vectors<I32, 2>, 2> result;
  QKERN_UNROLL
  for (int k = 0; k < 2; ++k) {
    const std::byte* row = k == 0 ? upper : lower;
    const Bytes a = _mm512_permutex2var_epi8(load_bytes(row + first), low, load_bytes(row + first + 64));
    const Bytes b = _mm512_permutex2var_epi8(load_bytes(row + second), high, load_bytes(row + second + 64));
    result[k] = {I32(_mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(1, 0, 1, 0))),
                 I32(_mm512_shuffle_i32x4(a, b, _MM_SHUFFLE(3, 2, 3, 2)))};
  }
  return result;
}

template <int Size>
QKERN_INLINE void store_pixels(std::byte* to, I32 pixels) {
  if constexpr (Size == 4) return store_bytes(to, Bytes(pixels));
  const Bytes x = permuted(Bytes(pixels), closed_order<Size>);
  if constexpr (Size == 1) store_segment(to, x, 0);
  if constexpr (Size >= 2) store_two_segments(to, _mm512_castsi512_si256(x));
  if constexpr (Size == 3) store_segment(to + 32, x, 2);
}

#include <qkern/simd/ops/avx512_channels.inl>
#include <qkern/simd/ops/defaults.inl>

#undef QKERN_MM
#undef QKERN_MM_WHOLE

}  // namespace qkern::inline QKERN_ISA::detail::avx512

QKERN_END_TARGET

#pragma GCC diagnostic pop
