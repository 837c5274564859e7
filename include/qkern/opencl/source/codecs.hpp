// OpenCL C: the maths of codec/. An element is the low bytes of a word.
#pragma once

#include <qkern/core/abi.hpp>

namespace qkern::inline QKERN_ISA::detail::ocl {

inline constexpr const char* codecs_source = R"(
// Below 2^22, adding 1.5 * 2^23 rounds to an integer, with ties to even, and leaves it in the low bits.
INLINE int nearest_even(float x) { return as_int(x + 0x1.8p23f) - as_int(0x1.8p23f); }
INLINE int nearest_away(float x) { return (int)x + (int)(2.0f * (x - (float)(int)x)); }

// As `NarrowFloat`.
INLINE uint rebias(Format f) { return (127 - f.bias) << 23; }
INLINE uint least_subnormal(Format f) { return rebias(f) + LEAST_NORMAL - (f.mantissa_bits << 23); }

INLINE uint narrow(uint magnitude, Format f) {
  if (magnitude >= rebias(f) + LEAST_NORMAL) return shift_to_nearest_even(magnitude - rebias(f), 23 - f.mantissa_bits);
  return (uint)nearest_even(as_float(magnitude) * as_float(2 * as_uint(1.0f) - least_subnormal(f)));
}

INLINE uint widen(uint code, Format f) {
  if (code >> f.mantissa_bits != 0) return (code << (23 - f.mantissa_bits)) + rebias(f);
  return as_uint((float)code * as_float(least_subnormal(f)));
}

INLINE int code_of(uint element, Format f) {
  if (f.bytes == 1) return f.lowest < 0 ? (int)(char)element : (int)(uchar)element;
  if (f.bytes == 2) return f.lowest < 0 ? (int)(short)element : (int)(ushort)element;
  return (int)element;
}

INLINE float decode_integer(uint element, Format f, float scale, int zero_point) {
  const int code = code_of(element, f);
  return multiply(f.bytes < 4 ? (float)(code - zero_point) : convert_float_rte((long)code - zero_point), scale);
}

INLINE uint encode_integer(float steps, ChainTransform how, int zero_point) {
  const Format f = how.format;
  const float limit = f.bytes < 4 ? 0x1p21f : 0x1p33f;
  const float x = as_float(sign_of(steps) | (is_nan(steps) ? 0 : min(magnitude_of(steps), as_uint(limit))));
  if (f.bytes < 4) return (uint)clamp((how.rule ? nearest_away(x) : nearest_even(x)) + zero_point, f.lowest, f.highest);
  return (uint)clamp((long)(how.rule ? round(x) : rint(x)) + zero_point, (long)f.lowest, (long)f.highest);
}

INLINE float decode_half(uint element, Format f) {
  const uint code = element & 0x7fff;
  const uint magnitude = code < 0x7c00 ? widen(code, f) : INFINITE | code << 13 | (code > 0x7c00 ? QUIET : 0);
  return as_float((element << 16 & SIGN) | magnitude);
}

INLINE uint encode_half(float x, Format f) {
  const uint code = is_nan(x) ? 0x7e00 | (as_uint(x) >> 13 & 0x3ff) : min(narrow(magnitude_of(x), f), 0x7c00u);
  return sign_of(x) >> 16 | code;
}

INLINE float decode_mini(uint element, Format f, float scale) {
  const int code = (int)(element & 0x7f);
  const uint sign = element << 24 & SIGN;
  if (f.specials == Ieee && code == f.highest + 1) {
    return as_float(magnitude_of(scale) == 0 ? sign | INFINITE | QUIET : (sign ^ sign_of(scale)) | INFINITE);
  }
  if (code > f.highest || (f.specials == UnsignedZero && code == 0 && sign != 0)) {
    return as_float(sign | INFINITE | QUIET);
  }
  return multiply(as_float(sign | widen((uint)code, f)), scale);
}

INLINE uint encode_mini(float steps, uint sign, ChainTransform how) {
  const Format f = how.format;
  const uint nan_code = f.specials == UnsignedZero ? 0x80 : 0x7f;
  const uint code = is_nan(steps) ? nan_code : min(narrow(magnitude_of(steps), f), (uint)f.highest + 1 - how.saturates);
  return code == 0 && f.specials == UnsignedZero ? 0 : sign >> 24 | code;
}

INLINE float decode_power(uint code) { return as_float(code == 255 ? INFINITE | QUIET : max(code << 23, QUIET)); }

INLINE uint encode_power(float x, ChainTransform how) {
  if (is_nan(x)) return 255;
  if (magnitude_of(x) < LEAST_NORMAL - how.rule / 2) return 0;
  return min((magnitude_of(x) + how.rule) >> 23, 255 - how.saturates);
}

INLINE float decode(uint element, Format f, global const uint* words) {
  switch (f.family) {
    case Half: return decode_half(element, f);
    case Brain: return as_float(element << 16);
    case Integer: return decode_integer(element, f, as_float(words[0]), (int)words[1]);
    case Flag: return (uchar)element != 0 ? 1.0f : 0.0f;
    case Mini: return decode_mini(element, f, as_float(words[0]));
    default: return decode_power((uchar)element);
  }
}

INLINE uint encode_brain(float x) {
  return shift_to_nearest_even(is_nan(x) ? sign_of(x) | INFINITE | QUIET : as_uint(x), 16);
}

// As `rounded_to` and `to_steps`.
INLINE float rounded_to(uint family, float x) {
  const Format f = {Half, 2, 0, 0, 10, 15, Ieee};
  if (family == Single) return x;
  return family == Half ? decode_half(encode_half(x, f), f) : as_float(encode_brain(x) << 16);
}

INLINE float to_steps(float x, ChainTransform how, global const uint* words) {
  const float factor = as_float(words[0]);
  if (how.multiplies && words[2]) return rounded_to(how.rounds_product ? how.scale_family : Single, multiply(x, factor));
  if (magnitude_of(factor) == 0) return 0.0f;
  return rounded_to(how.scale_family, divide(rounded_to(how.scale_family, x), factor));
}

INLINE uint encode(float x, ChainTransform how, global const uint* words) {
  switch (how.format.family) {
    case Half: return encode_half(x, how.format);
    case Brain: return encode_brain(x);
    case Flag: return magnitude_of(x) != 0;
    case PowerOfTwo: return encode_power(x, how);
  }
  const float steps = to_steps(x, how, words);
  if (how.format.family == Mini) return encode_mini(steps, sign_of(is_nan(steps) ? x : steps), how);
  return encode_integer(steps, how, (int)words[1]);
}

// CPUs keep the sign and payload of a NaN, and GPUs need not.
INLINE float standardize(float x, global const uint* words) {
  return is_nan(x) ? as_float(as_uint(x) | QUIET) : divide(subtract(x, as_float(words[0])), as_float(words[1]));
}

// As `scaled`, `times_ratio` and `CodeMapping`.
INLINE ulong scaled(ulong magnitude, int exponent, bool ties_go_down) {
  const ulong beyond = 1ul << 33;
  if (magnitude == 0 || exponent < -64) return 0;
  if (exponent >= 0) return exponent > 33 || magnitude > beyond >> exponent ? beyond : magnitude << exponent;
  const ulong halves = (magnitude - ties_go_down) >> (-exponent - 1);
  return halves < 2 * beyond ? (halves + 1) >> 1 : beyond;
}

INLINE uint rescale(uint element, ChainTransform how, global const uint* words) {
  const long steps = code_of(element, how.format) + (long)((ulong)words[1] << 32 | words[0]);
  // A wider shift changes no result. This one fits an int, which matters since rusticl 22.3 gets `long >= 0` wrong.
  const int shift = clamp((int)words[3], -128, 128);
  const bool negative = (steps < 0) != ((int)words[2] < 0);
  const ulong product = abs(steps) * abs((int)words[2]);
  const ulong magnitude = how.rule == Once || shift >= 0
                              ? scaled(product, shift - 31, negative)
                              : scaled(scaled(product, -31, negative), shift, negative && how.rule == TwiceUp);
  const long code = (negative ? -(long)magnitude : (long)magnitude) + (int)words[4];
  return (uint)clamp(code, (long)(int)words[5], (long)(int)words[6]);
}
)";

}  // namespace qkern::inline QKERN_ISA::detail::ocl
