// Compiler extensions, each with a portable fallback. Only simd/ and float_mode.hpp have others.
#pragma once

#include <cstdint>
#include <limits>

#if (defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||     \
     defined(__RECIPROCAL_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST)) && \
    !defined(QKERN_ALLOW_FAST_MATH)
#error "qkern: fast-math flags change quantized bytes. Remove them, or define QKERN_ALLOW_FAST_MATH to accept that."
#endif

// For MSVC's ABI, clang has them all but does not define __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define QKERN_HAS_GNU_EXTENSIONS
#endif

#if defined(QKERN_HAS_GNU_EXTENSIONS)
#define QKERN_ALWAYS_INLINE [[gnu::always_inline]] inline
#define QKERN_NOINLINE [[gnu::noinline]]
#define QKERN_COLD [[gnu::cold, gnu::noinline]]
#define QKERN_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define QKERN_UNROLL_BY(turns) QKERN_PRAGMA(GCC unroll(turns))
#define QKERN_UNROLL _Pragma("GCC unroll 16")
#define QKERN_PREFETCH(address) __builtin_prefetch(reinterpret_cast<const void*>(address))
#define QKERN_MULTIPLY_OVERFLOWS(a, b, product) __builtin_mul_overflow(a, b, &(product))
#else
#define QKERN_ALWAYS_INLINE inline
#define QKERN_NOINLINE
#define QKERN_COLD
#define QKERN_UNROLL_BY(turns)
#define QKERN_UNROLL
#define QKERN_PREFETCH(address) static_cast<void>(address)
#define QKERN_MULTIPLY_OVERFLOWS(a, b, product) \
  (((b) != 0 && (a) > std::numeric_limits<std::int64_t>::max() / (b)) || ((product) = (a) * (b), false))
#endif

#if defined(QKERN_HAS_GNU_EXTENSIONS) && !defined(_MSC_VER)
#define QKERN_ABI_TAG(name) [[gnu::abi_tag(name)]]
#else
#define QKERN_ABI_TAG(name)
#endif

// Unoptimized code gives every inlined copy its own variables, so a loop would need tens of kilobytes of stack.
// So it is with the emulated target, whose vectors are all in memory.
#if defined(__OPTIMIZE__) && !defined(QKERN_EMULATED_TARGET)
#define QKERN_INLINE QKERN_ALWAYS_INLINE
#elif defined(_MSC_VER) && !defined(__clang__)
#define QKERN_INLINE __forceinline  // It has no effect in an unoptimized build.
#else
#define QKERN_INLINE inline
#endif

// Hides a float or a vector from the optimizer, so that the multiply which made it cannot fuse with a later add.
// g++ fuses even separate intrinsics, and ignores the pragmas that forbid it.
#if defined(__wasm__) && !defined(__wasm_relaxed_simd__)
#define QKERN_HIDE(value) static_cast<void>(0)  // It has no fused multiply-add.
#elif defined(QKERN_HAS_GNU_EXTENSIONS) && defined(__SSE2__)
#define QKERN_HIDE(value) asm("" : "+v"(value))
#elif defined(QKERN_HAS_GNU_EXTENSIONS) && defined(__aarch64__)
#define QKERN_HIDE(value) asm("" : "+w"(value))
#elif defined(QKERN_HAS_GNU_EXTENSIONS)
#define QKERN_HIDE(value) asm("" : "+m"(value))
#else
#define QKERN_HIDE(value) static_cast<void>(0)  // MSVC fuses only when asked to.
#endif

#if defined(QKERN_HAS_GNU_EXTENSIONS)
#define QKERN_HIDE_POINTER(pointer) asm("" : "+r"(pointer))
#else
#define QKERN_HIDE_POINTER(pointer) static_cast<void>(0)
#endif

// std::bit_cast is a function that files with different -m flags would share at -O0; see core/abi.hpp.
#if defined(QKERN_HAS_GNU_EXTENSIONS) || defined(_MSC_VER)
#define QKERN_BIT_CAST(Type, value) __builtin_bit_cast(Type, value)
#else
#include <bit>
#define QKERN_BIT_CAST(Type, value) std::bit_cast<Type>(value)
#endif

// Of a float. <cmath> would lengthen the compile of every file that uses the compiled library.
#if defined(QKERN_HAS_GNU_EXTENSIONS)
#define QKERN_SQUARE_ROOT(value) __builtin_sqrtf(value)
#else
#include <cmath>
#define QKERN_SQUARE_ROOT(value) std::sqrt(value)
#endif

// These change a counter that threads share by one, and give its new value. <atomic> would lengthen every user's
// compile.
#if defined(QKERN_HAS_GNU_EXTENSIONS)
#define QKERN_ATOMIC_INCREMENT(counter) __atomic_add_fetch(&(counter), 1, __ATOMIC_RELAXED)
#define QKERN_ATOMIC_DECREMENT(counter) __atomic_sub_fetch(&(counter), 1, __ATOMIC_ACQ_REL)
#else
#include <atomic>
#define QKERN_ATOMIC_INCREMENT(counter) (++std::atomic_ref(counter))
#define QKERN_ATOMIC_DECREMENT(counter) (--std::atomic_ref(counter))
#endif
