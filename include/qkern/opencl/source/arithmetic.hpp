// OpenCL C: f32 arithmetic with IEEE's results, even where the device divides loosely or flushes denormals.
#pragma once

#include <qkern/core/abi.hpp>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline constexpr const char* arithmetic_source = R"(
#pragma OPENCL FP_CONTRACT OFF

#define SIGN 0x80000000u
#define INFINITE 0x7f800000u
#define QUIET 0x00400000u
#define LEAST_NORMAL 0x00800000u

// Without DIVIDES_EXACTLY this may be a few units off in its last place. Tests replace it with one that is.
#ifndef QUOTIENT
#define QUOTIENT(a, b) ((a) / (b))
#endif

// These read bits, since a comparison may take a denormal for zero.
INLINE uint magnitude_of(float x) { return as_uint(x) & ~SIGN; }
INLINE uint sign_of(float x) { return as_uint(x) & SIGN; }
INLINE bool is_nan(float x) { return magnitude_of(x) > INFINITE; }
INLINE bool is_finite(float x) { return magnitude_of(x) < INFINITE; }
INLINE bool is_special(float x) { return magnitude_of(x) == 0 || !is_finite(x); }

// Whether a product or a quotient shows that neither it nor an operand was flushed.
INLINE bool is_unflushed(float x) { return KEEPS_DENORMALS || (magnitude_of(x) > LEAST_NORMAL && is_finite(x)); }

INLINE uint shift_to_nearest_even(uint bits, uint shift) {
  return (bits + (1u << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

// A magnitude as `significand * 2^exponent`, with bit 23 of the significand set.
typedef struct { uint significand; int exponent; } Unpacked;

INLINE Unpacked unpack(float x) {
  const int field = (int)(magnitude_of(x) >> 23);
  const uint bits = (as_uint(x) & (LEAST_NORMAL - 1)) | (field != 0 ? LEAST_NORMAL : 0);
  const int shift = (int)clz(bits) - 8;
  const Unpacked result = {bits << shift, max(field, 1) - 150 - shift};
  return result;
}

// The float nearest to `bits * 2^exponent`, for bits from 1 to 2^31 - 1.
INLINE float pack(uint sign, uint bits, int exponent) {
  const int shift = (int)clz(bits) - 1;
  const int field = exponent - shift + 30 + 127;
  const int dropped = 7 + max(1 - field, 0);
  if (field >= 255) return as_float(sign | INFINITE);
  if (dropped > 31) return as_float(sign);
  return as_float(sign | (((uint)max(field - 1, 0) << 23) + shift_to_nearest_even(bits << shift, (uint)dropped)));
}

// `x * 2^n`.
SHARED float times_power(float x, int n) {
  const int field = (int)(magnitude_of(x) >> 23);
  if (is_special(x)) return x;
  if (field > 0 && field + n > 0 && field + n < 255) return as_float(as_uint(x) + ((uint)n << 23));
  const Unpacked parts = unpack(x);
  return pack(sign_of(x), parts.significand, parts.exponent + n);
}

// Beside a magnitude of 2^-100, a denormal is too small to matter. Below that, both operands can be scaled up.
INLINE float subtract(float a, float b) {
  if (KEEPS_DENORMALS || max(magnitude_of(a), magnitude_of(b)) >= as_uint(0x1p-100f)) return a - b;
  return times_power(times_power(a, 64) - times_power(b, 64), -64);
}

INLINE float unit_unless_special(float x) { return is_special(x) ? x : as_float(sign_of(x) | as_uint(1.0f)); }

INLINE float multiply(float a, float b) {
  const float product = a * b;
  if (is_unflushed(product)) return product;
  if (is_special(a) || is_special(b)) return unit_unless_special(a) * unit_unless_special(b);
  const Unpacked x = unpack(a), y = unpack(b);
  const ulong exact = (ulong)x.significand * y.significand;
  const uint sticky = (exact & 0x1ffff) != 0;
  return pack(sign_of(a) ^ sign_of(b), (uint)(exact >> 17) | sticky, x.exponent + y.exponent + 17);
}

// For a finite `b` that is not 0. Otherwise it finds `floor(2^25 * x / y)` of the significands. The first estimate is
// within 127, so the remainder is exact in 32 bits, and the second is within 1.
INLINE float divide(float a, float b) {
  if (DIVIDES_EXACTLY) {
    const float quotient = QUOTIENT(a, b);
    if (is_unflushed(quotient)) return quotient;
  }
  if (is_special(a)) return is_nan(a) ? a : as_float(as_uint(a) ^ sign_of(b));
  const Unpacked x = unpack(a), y = unpack(b);
  const float reciprocal = QUOTIENT(1.0f, (float)y.significand);
  uint whole = (uint)((float)x.significand * reciprocal * 0x1p25f);
  whole += (uint)(int)floor((float)(int)((x.significand << 25) - whole * y.significand) * reciprocal);
  const int rest = (int)((x.significand << 25) - whole * y.significand);
  whole += rest < 0 ? ~0u : rest >= (int)y.significand ? 1u : 0u;
  const uint sticky = (x.significand << 25) != whole * y.significand;
  return pack(sign_of(a) ^ sign_of(b), 2 * whole + sticky, x.exponent - y.exponent - 26);
}
)";

}  // namespace qkern::inline QKERN_ISA::detail::ocl
