// Ops that SSE2 and AVX2 build in the same way from their own.

inline constexpr bool flushes_subnormals = false;

QKERN_INLINE F32 subtract(F32 a, F32 b) { return a - b; }

inline constexpr bool streams_bypass_cache = true;
QKERN_INLINE void stream_fence() { _mm_sfence(); }

/// The sum is one of integers, since a prefetch may point beyond a buffer and a pointer may not.
QKERN_INLINE const void* beyond(const void* near, Index offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(near) + static_cast<std::uintptr_t>(offset));
}
QKERN_INLINE void prefetch(const void* near, Index offset = 0) { __builtin_prefetch(beyond(near, offset), 0, 3); }
QKERN_INLINE void prefetch_far(const void* near, Index offset = 0) { __builtin_prefetch(beyond(near, offset), 0, 2); }

/// x86 converts NaN, and whatever is out of range, to INT_MIN. Such values are rare, and one sum of squares finds them
/// in fewer instructions than it takes to mend them.
QKERN_INLINE Quad<F32> convertible(const Quad<F32>& x) {
  const F32 squares = multiply_add(x[0], x[0], multiply_add(x[1], x[1], multiply_add(x[2], x[2], x[3] * x[3])));
  if (any_not_below(squares, splat(0x1p60f))) [[unlikely]]
    return bounded(x);
  return x;
}

/// A tie's last bit is clear, so setting it moves ties away from zero, and moves nothing else across one.
QKERN_INLINE I32 round_away(F32 x) { return round_even(as_float(as_bits(x) | splat(1))); }
QKERN_INLINE I32 add_zero_point(I32 steps, I32 zero_point) { return steps + zero_point; }
