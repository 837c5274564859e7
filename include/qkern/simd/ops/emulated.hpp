// A target in plain C++, with 16 lanes. It defines the primitives one lane at a time and takes the defaults for the
// rest, so it is their specification, and lets any machine test the loops at that width. It is slow.
#pragma once

#include <qkern/core/narrow_float.hpp>
#include <qkern/simd/loop_types.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail::emulated {

template <class T>
struct Lanes {
  static constexpr std::size_t count = 4 * Tag::lanes / sizeof(T);
  T at[count];  // NOLINT(modernize-avoid-c-arrays): unoptimized builds index it without a call.
};

using F32 = Lanes<float>;
using F64 = double;
using I32 = Lanes<std::int32_t>;
using I16 = Lanes<std::int16_t>;
using U16 = Lanes<std::uint16_t>;
using Bytes = Lanes<std::uint8_t>;

struct Mask {
  std::uint32_t bits;  // One for each lane.
};

#include <qkern/simd/ops/vectors.inl>

/// The vector whose lane i is `lane(i)`. Integers wrap.
template <class T, class Lane>
Lanes<T> each(const Lane& lane) {
  Lanes<T> result;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): they are numbers, whose sign must extend.
  for (std::size_t i = 0; i < result.count; ++i) result.at[i] = static_cast<T>(lane(i));
  return result;
}

/// Holds the sum or product of any two lanes.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

/// Defines a function of two vectors by what it gives for the values x and y of one lane.
#define QKERN_LANEWISE(name, ...)                               \
  template <class T>                                            \
  QKERN_NOINLINE Lanes<T> name(Lanes<T> a, const Lanes<T>& b) { \
    for (std::size_t i = 0; i < a.count; ++i) {                 \
      const Wide<T> x = a.at[i];                                \
      const Wide<T> y = b.at[i];                                \
      a.at[i] = static_cast<T>(__VA_ARGS__);                    \
    }                                                           \
    return a;                                                   \
  }

template <class T>
constexpr T saturated(std::int64_t x) {
  return static_cast<T>(std::clamp<std::int64_t>(x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// clang-format off
QKERN_LANEWISE(operator+, x + y)
QKERN_LANEWISE(operator-, x - y)
QKERN_LANEWISE(operator*, x * y)
QKERN_LANEWISE(operator&, x & y)
QKERN_LANEWISE(operator|, x | y)
QKERN_LANEWISE(operator^, x ^ y)
QKERN_LANEWISE(min, x < y ? x : y)
QKERN_LANEWISE(max, x > y ? x : y)
QKERN_LANEWISE(divide, x / y)
QKERN_LANEWISE(rounded_product, detail::rounded_product(x, y))
QKERN_LANEWISE(add_saturated, saturated<T>(x + y))
QKERN_LANEWISE(multiply_high, x * y >> 16)
// clang-format on
#undef QKERN_LANEWISE

QKERN_NOINLINE inline U16 operator<<(const U16& x, int bits) {
  return each<std::uint16_t>([&](auto i) { return x.at[i] << bits; });
}
QKERN_NOINLINE inline U16 operator>>(const U16& x, int bits) {
  return each<std::uint16_t>([&](auto i) { return x.at[i] >> bits; });
}

template <int Bits>
QKERN_NOINLINE I32 shift_left(const I32& x) {
  return each<std::int32_t>([&](auto i) { return x.at[i] << Bits; });
}

QKERN_NOINLINE inline I32 shift_right_by(const I32& x, int bits) {
  return each<std::int32_t>([&](auto i) { return x.at[i] >> bits; });
}

template <int Bits>
I32 shift_right(const I32& x) {
  return shift_right_by(x, Bits);
}

template <class T>
QKERN_NOINLINE Lanes<T> splat(T value) {
  return each<T>([&](auto) { return value; });
}

template <class T>
Lanes<T> load(const T* from) {
  Lanes<T> x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

template <class T>
void store(T* to, const Lanes<T>& x) {
  std::memcpy(to, &x, sizeof x);
}

inline Bytes load_bytes(const void* from) { return load(static_cast<const std::uint8_t*>(from)); }
inline void store_bytes(void* to, const Bytes& x) { store(static_cast<std::uint8_t*>(to), x); }

QKERN_NOINLINE inline Bytes load_segments(const std::byte* first, Index stride) {
  return each<std::uint8_t>(
      [&](std::size_t i) { return first[static_cast<Index>(i / 16) * stride + static_cast<Index>(i % 16)]; });
}

inline void store_segment(std::byte* to, const Bytes& x, Index segment) { std::memcpy(to, x.at + 16 * segment, 16); }

template <class Code>
QKERN_NOINLINE Quad<I32> load_widened(const Code* from) {
  Quad<I32> x;
  for (int k = 0; k < 4; ++k, from += lanes) x[k] = each<std::int32_t>([&](auto i) { return from[i]; });
  return x;
}

template <class T, class Test>
Mask where(const Lanes<T>& a, const Lanes<T>& b, const Test& test) {
  Mask mask{0};
  for (std::size_t i = 0; i < a.count; ++i) mask.bits |= test(a.at[i], b.at[i]) ? 1U << i : 0;
  return mask;
}

template <class T>
QKERN_NOINLINE Mask less(const Lanes<T>& a, const Lanes<T>& b) {
  return where(a, b, [](T x, T y) { return x < y; });
}

template <class T>
QKERN_NOINLINE Mask equal(const Lanes<T>& a, const Lanes<T>& b) {
  return where(a, b, [](T x, T y) { return x == y; });
}

inline Mask both(Mask a, Mask b) { return {a.bits & b.bits}; }
inline bool all(Mask mask) { return mask.bits == (1U << lanes) - 1; }
inline bool any_equal(const I16& a, const I16& b) { return equal(a, b).bits != 0; }

template <class T>
QKERN_NOINLINE Lanes<T> select(Mask mask, const Lanes<T>& yes, const Lanes<T>& no) {
  return each<T>([&](auto i) { return (mask.bits >> i & 1) != 0 ? yes.at[i] : no.at[i]; });
}

QKERN_NOINLINE inline F32 square_root(const F32& x) {
  return each<float>([&](auto i) { return std::sqrt(x.at[i]); });
}
QKERN_NOINLINE inline F32 to_float(const I32& x) {
  return each<float>([&](auto i) { return x.at[i]; });
}

QKERN_NOINLINE inline I32 truncate(const F32& x) {
  return each<std::int32_t>([&](auto i) { return std::fabs(x.at[i]) < 0x1p31f ? x.at[i] : -0x1p31f; });
}

QKERN_NOINLINE inline I32 round_even(const F32& x) {
  return truncate(each<float>([&](auto i) { return std::nearbyint(x.at[i]); }));
}

/// In each segment, the lanes of `a` and then those of `b`, saturated to half their width.
template <class To, class From>
QKERN_NOINLINE Lanes<To> pack(const Lanes<From>& a, const Lanes<From>& b) {
  constexpr std::size_t n = 16 / sizeof(From);
  return each<To>([&](auto i) { return saturated<To>((i / n % 2 == 0 ? a : b).at[i / (2 * n) * n + i % n]); });
}

inline I16 pack_shorts(const I32& a, const I32& b) { return pack<std::int16_t>(a, b); }

template <class Code>
Bytes pack_bytes(const I16& low, const I16& high) {
  return as<Bytes>(pack<Code>(low, high));
}

template <Index Size>
QKERN_NOINLINE Vectors<Bytes, 2> zip(const Bytes& a, const Bytes& b) {
  constexpr std::size_t size = Size;
  const auto from = [&](std::size_t start) {
    return each<std::uint8_t>([&](auto i) {
      return (i / size % 2 == 0 ? a : b).at[i / 16 * 16 + start + i % 16 / (2 * size) * size + i % size];
    });
  };
  return {from(0), from(8)};
}

#include <qkern/simd/ops/derived.inl>

QKERN_NOINLINE inline F32 multiply_add(const F32& a, const F32& b, const F32& c) {
  return each<float>([&](auto i) { return std::fma(a.at[i], b.at[i], c.at[i]); });
}

#include <qkern/simd/ops/defaults.inl>

}  // namespace qkern::inline QKERN_ISA::detail::emulated
