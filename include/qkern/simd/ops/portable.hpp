// Any CPU that xsimd supports, in standard C++. README.md says what each op must do.
//
// It asks xsimd only for what means the same on every CPU and in every version, and builds the rest from that.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <xsimd/xsimd.hpp>

namespace qkern::inline QKERN_ISA::detail::portable {

using Architecture = xsimd::make_sized_batch_t<float, Tag::lanes>::arch_type;

template <class T>
using Batch = xsimd::batch<T, Architecture>;

using F32 = Batch<float>;
using F64 = double;
using I32 = Batch<std::int32_t>;
using I16 = Batch<std::int16_t>;
using U16 = Batch<std::uint16_t>;
using Bytes = Batch<std::uint8_t>;

struct Mask {
  I32::batch_bool_type bits;
};

#include <qkern/simd/ops/vectors.inl>

QKERN_INLINE F32 splat(float value) { return F32::broadcast(value); }
QKERN_INLINE I32 splat(std::int32_t value) { return I32::broadcast(value); }
QKERN_INLINE F32 load(const float* from) { return F32::load_unaligned(from); }
QKERN_INLINE I32 load(const std::int32_t* from) { return I32::load_unaligned(from); }
QKERN_INLINE void store(float* to, F32 x) { x.store_unaligned(to); }
QKERN_INLINE void store(std::int32_t* to, I32 x) { x.store_unaligned(to); }
QKERN_INLINE Bytes load_bytes(const void* from) {
  return Bytes::load_unaligned(static_cast<const std::uint8_t*>(from));
}
QKERN_INLINE void store_bytes(void* to, Bytes x) { x.store_unaligned(static_cast<std::uint8_t*>(to)); }

using Segments = Vectors<Vectors<std::byte, int{segment_bytes}>, int{segments}>;

QKERN_INLINE Bytes load_segments(const std::byte* first, Index stride) {
  if constexpr (segments == 1) return load_bytes(first);
  Segments x;
  for (int k = 0; k < segments; ++k) std::memcpy(&x[k], first + k * stride, segment_bytes);
  return as<Bytes>(x);
}

QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index segment) {
  if constexpr (segments == 1) return store_bytes(to, x);
  std::memcpy(to, as<Segments>(x)[static_cast<int>(segment)].items, segment_bytes);
}

QKERN_INLINE Mask mask_of(F32::batch_bool_type bits) {
#if XSIMD_VERSION_MAJOR < 9
  return {xsimd::bool_cast(bits)};
#else
  return {xsimd::batch_bool_cast<std::int32_t>(bits)};
#endif
}

QKERN_INLINE Mask less(F32 a, F32 b) { return mask_of(a < b); }
QKERN_INLINE Mask less(I32 a, I32 b) { return {a < b}; }
QKERN_INLINE Mask equal(F32 a, F32 b) { return mask_of(a == b); }
QKERN_INLINE Mask equal(I32 a, I32 b) { return {a == b}; }
QKERN_INLINE Mask both(Mask a, Mask b) { return {a.bits & b.bits}; }
QKERN_INLINE bool all(Mask mask) { return xsimd::all(mask.bits); }
QKERN_INLINE bool any_equal(I16 a, I16 b) { return xsimd::any(a == b); }
QKERN_INLINE I32 select(Mask mask, I32 yes, I32 no) { return xsimd::select(mask.bits, yes, no); }
QKERN_INLINE F32 select(Mask mask, F32 yes, F32 no) { return as_float(select(mask, as_bits(yes), as_bits(no))); }

// Which NaN xsimd's own `min` and `max` keep, if any, depends on the CPU and on the version.
QKERN_INLINE F32 min(F32 a, F32 b) { return xsimd::select(a < b, a, b); }
QKERN_INLINE F32 max(F32 a, F32 b) { return xsimd::select(b < a, a, b); }
QKERN_INLINE I32 min(I32 a, I32 b) { return xsimd::min(a, b); }
QKERN_INLINE I32 max(I32 a, I32 b) { return xsimd::max(a, b); }
QKERN_INLINE I16 min(I16 a, I16 b) { return xsimd::min(a, b); }
QKERN_INLINE I16 max(I16 a, I16 b) { return xsimd::max(a, b); }
QKERN_INLINE U16 min(U16 a, U16 b) { return xsimd::min(a, b); }

#if XSIMD_WITH_NEON
// Here xsimd's `/` and `sqrt` are estimates, and Armv7's vectors flush subnormals. The scalar unit follows IEEE.

template <class Scalar>
QKERN_INLINE F32 lane_by_lane(F32 a, F32 b, const Scalar& scalar) {
  auto x = as<Vectors<float, lanes>>(a);
  const auto y = as<Vectors<float, lanes>>(b);
  for (int k = 0; k < lanes; ++k) x[k] = scalar(x[k], y[k]);
  return as<F32>(x);
}

QKERN_INLINE F32 divide(F32 a, F32 b) {
  return lane_by_lane(a, b, [](float x, float y) { return x / y; });
}
QKERN_INLINE F32 square_root(F32 a) {
  return lane_by_lane(a, a, [](float x, float /*y*/) { return std::sqrt(x); });
}
QKERN_INLINE F32 subtract(F32 a, F32 b) {
  return Tag::flushes_subnormals ? lane_by_lane(a, b, [](float x, float y) { return x - y; }) : a - b;
}
#else
QKERN_INLINE F32 divide(F32 a, F32 b) { return a / b; }
QKERN_INLINE F32 square_root(F32 x) { return xsimd::sqrt(x); }
#endif

QKERN_INLINE F32 rounded_product(F32 a, F32 b) {
  F32 product = a * b;
  QKERN_HIDE(product.data);
  return product;
}

template <int Bits>
QKERN_INLINE I32 shift_left(I32 x) {
  return x << Bits;
}
template <int Bits>
QKERN_INLINE I32 shift_right(I32 x) {
  return x >> Bits;
}
QKERN_INLINE I32 shift_right_by(I32 x, int bits) { return x >> bits; }

/// Makes NaN zero, and clamps the rest. CPUs differ on converting NaN and what is out of range, so none is converted.
QKERN_INLINE F32 within(float limit, F32 x) {
  return min(splat(limit), max(splat(-limit), xsimd::select(x == x, x, splat(0.0f))));
}

/// For values within 2^22. Their sum with the shifter has no fraction bits, so the add itself rounds.
QKERN_INLINE I32 nearest_integer(F32 x) {
  const F32 shifter = splat(0x1.8p23f);
  return as_bits(x + shifter) - as_bits(shifter);
}

QKERN_INLINE F32 to_float(I32 x) { return xsimd::to_float(x); }
QKERN_INLINE I32 truncate(F32 x) { return xsimd::to_int(within(0x1.fffffep30f, x)); }
QKERN_INLINE I32 round_even(F32 x) { return nearest_integer(within(0x1p22f, x)); }

/// As the default does it, but after the clamp, since setting the last bit of infinity would make it a NaN.
QKERN_INLINE I32 round_away(F32 x) { return nearest_integer(as_float(as_bits(within(0x1p22f, x)) | splat(1))); }

QKERN_INLINE I16 add_saturated(I16 a, I16 b) { return xsimd::sadd(a, b); }

/// Multiplies the even lanes and the odd ones apart, in lanes of the 32-bit type `Wide`.
template <class Wide, class Vector>
QKERN_INLINE Vector high_products(Vector a, Vector b) {
  const auto x = as<Batch<Wide>>(a);
  const auto y = as<Batch<Wide>>(b);
  const auto even = as<Batch<std::uint32_t>>((x << 16 >> 16) * (y << 16 >> 16));
  const auto odd = as<Batch<std::uint32_t>>((x >> 16) * (y >> 16));
  return as<Vector>(even >> 16 | odd >> 16 << 16);
}

QKERN_INLINE I16 multiply_high(I16 a, I16 b) { return high_products<std::int32_t>(a, b); }
QKERN_INLINE U16 multiply_high(U16 a, U16 b) { return high_products<std::uint32_t>(a, b); }

/// `zip` of whole vectors: their first halves, and then their last.
template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip_whole(Bytes a, Bytes b) {
  using Vector = std::conditional_t<Size == 1, Bytes, std::conditional_t<Size == 2, U16, I32>>;
  return {as<Bytes>(xsimd::zip_lo(as<Vector>(a), as<Vector>(b))),
          as<Bytes>(xsimd::zip_hi(as<Vector>(a), as<Vector>(b)))};
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  const Vectors<Bytes, 2> whole = zip_whole<Size>(a, b);
  if constexpr (segments == 1) return whole;
  const auto* bytes = reinterpret_cast<const std::byte*>(&whole);
  return {load_segments(bytes, 2 * segment_bytes), load_segments(bytes + segment_bytes, 2 * segment_bytes)};
}

/// Doubles the width of each element of `x`, which holds `Size`-byte parts of `Code`s. A signed one is repeated, so
/// that a right shift can extend its sign.
template <class Code, Index Size>
QKERN_INLINE Vectors<Bytes, 2> widen(Bytes x) {
  return zip_whole<Size>(x, std::is_signed_v<Code> ? x : Bytes(std::uint8_t{0}));
}

template <class Code>
QKERN_INLINE Quad<I32> load_widened(const Code* from) {
  Vectors<Bytes, 2> shorts;
  if constexpr (sizeof(Code) == 1) {
    shorts = widen<Code, 1>(load_bytes(from));
  } else {
    shorts = {load_bytes(from), load_bytes(from + 2 * lanes)};
  }
  Quad<I32> result;
  QKERN_UNROLL
  for (int k = 0; k < 4; ++k) {
    result[k] = as<I32>(widen<Code, 2>(shorts[k / 2])[k % 2]);
    if constexpr (std::is_signed_v<Code>) result[k] = shift_right<32 - 8 * int{sizeof(Code)}>(result[k]);
  }
  return result;
}

/// Saturates lanes to `Narrow`, which is half as wide. xsimd's narrowing wraps, so this clamps, and takes every other
/// element by rounds of zips. WebAssembly's own instruction is well worth an exception.
template <class Narrow, class T>
QKERN_INLINE Bytes pack(Batch<T> a, Batch<T> b) {
#if XSIMD_WITH_WASM
  if constexpr (sizeof(Narrow) == 2) return wasm_i16x8_narrow_i32x4(a, b);
  return std::is_signed_v<Narrow> ? wasm_i8x16_narrow_i16x8(a, b) : wasm_u8x16_narrow_i16x8(a, b);
#else
  const Batch<T> lowest(T{std::numeric_limits<Narrow>::min()});
  const Batch<T> highest(T{std::numeric_limits<Narrow>::max()});
  Vectors<Bytes, 2> x{as<Bytes>(min(max(a, lowest), highest)), as<Bytes>(min(max(b, lowest), highest))};
  QKERN_UNROLL
  for (std::size_t bytes = sizeof(Narrow); bytes < segment_bytes; bytes *= 2) x = zip<sizeof(Narrow)>(x[0], x[1]);
  return x[0];
#endif
}

QKERN_INLINE I16 pack_shorts(I32 a, I32 b) { return as<I16>(pack<std::int16_t>(a, b)); }

template <class Code>
QKERN_INLINE Bytes pack_bytes(I16 low, I16 high) {
  return pack<Code>(low, high);
}

#include <qkern/simd/ops/derived.inl>

template <int Bits>
QKERN_INLINE I16 shift_shorts_right(I16 x) {
  return x >> Bits;
}

#if XSIMD_WITH_WASM
QKERN_INLINE I32 multiply_pairs(I32 a, I32 b) { return wasm_i32x4_dot_i16x8(a, b); }
#endif

#include <qkern/simd/ops/defaults.inl>

}  // namespace qkern::inline QKERN_ISA::detail::portable
