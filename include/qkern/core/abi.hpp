// Keeps apart the code of files that were built with different instruction-set flags.
//
// The linker keeps one copy of each inline function. If it kept the copy from a file built with -mavx2, the rest of the
// program would crash on older CPUs. So free functions, and all of `detail`, live in an inline namespace named after
// the flags. The vocabulary types stay outside it, so that such files can pass them to each other, and their member
// functions carry the same name in QKERN_ISA_TAG.
//
// An aggregate's implicit constructor can carry no tag. `TensorInfo info;` calls it, and `TensorInfo info{};` does not.
//
// MSVC's ABI has no such tags. There the files share those member functions, so all must be built with the same flags.
#pragma once

#include <qkern/core/compiler.hpp>
#include <qkern/version.hpp>

#define QKERN_JOIN_TOKENS(a, b) a##b
#define QKERN_JOIN(a, b) QKERN_JOIN_TOKENS(a, b)

#if defined(__AVX512VL__)
#define QKERN_ISA_VECTORS avx512vl
#elif defined(__AVX512F__)
#define QKERN_ISA_VECTORS avx512f
#elif defined(__AVX2__)
#define QKERN_ISA_VECTORS avx2
#elif defined(__AVX__)
#define QKERN_ISA_VECTORS avx
#elif defined(__SSE4_2__)
#define QKERN_ISA_VECTORS sse42
#elif defined(__SSE4_1__)
#define QKERN_ISA_VECTORS sse41
#elif defined(__SSSE3__)
#define QKERN_ISA_VECTORS ssse3
#elif defined(__SSE3__)
#define QKERN_ISA_VECTORS sse3
#elif defined(__i386__) && defined(__SSE2__)
#define QKERN_ISA_VECTORS sse2
#elif defined(__ARM_FEATURE_SVE2)
#define QKERN_ISA_VECTORS sve2
#elif defined(__ARM_FEATURE_SVE)
#define QKERN_ISA_VECTORS sve
#elif defined(__ARM_FEATURE_QRDMX)
#define QKERN_ISA_VECTORS neon81
#elif defined(__ARM_NEON)
#define QKERN_ISA_VECTORS neon
#elif defined(__wasm_simd128__)
#define QKERN_ISA_VECTORS simd128
#elif defined(__riscv_v_fixed_vlen)
#define QKERN_ISA_VECTORS QKERN_JOIN(rvv, __riscv_v_fixed_vlen)
#elif defined(__riscv_vector)
#define QKERN_ISA_VECTORS rvv
#elif defined(_ARCH_PWR10)
#define QKERN_ISA_VECTORS power10
#elif defined(_ARCH_PWR9)
#define QKERN_ISA_VECTORS power9
#elif defined(__VSX__)
#define QKERN_ISA_VECTORS vsx
#else
#define QKERN_ISA_VECTORS base
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define QKERN_ISA_FMA _fma
#else
#define QKERN_ISA_FMA
#endif

#if defined(__BMI2__)
#define QKERN_ISA_BMI _bmi2
#else
#define QKERN_ISA_BMI
#endif

#if defined(QKERN_NO_SIMD)
#define QKERN_ISA_SIMD _no_simd
#elif defined(QKERN_EMULATED_TARGET)
#define QKERN_ISA_SIMD _emulated
#elif defined(QKERN_PORTABLE_TARGET)
#define QKERN_ISA_SIMD _portable
#else
#define QKERN_ISA_SIMD
#endif

#if defined(QKERN_BUILDS_LIBRARY)
#define QKERN_ISA_MODE _library
#elif defined(QKERN_COMPILED)
#define QKERN_ISA_MODE _compiled
#else
#define QKERN_ISA_MODE
#endif

#define QKERN_ISA_PASTE(vectors, fma, bmi, simd, mode) isa_##vectors##fma##bmi##simd##mode
#define QKERN_ISA_NAME(...) QKERN_ISA_PASTE(__VA_ARGS__)
#define QKERN_ISA QKERN_ISA_NAME(QKERN_ISA_VECTORS, QKERN_ISA_FMA, QKERN_ISA_BMI, QKERN_ISA_SIMD, QKERN_ISA_MODE)

#define QKERN_QUOTE_TOKEN(token) #token
#define QKERN_QUOTE(macro) QKERN_QUOTE_TOKEN(macro)
#define QKERN_ISA_TAG QKERN_ABI_TAG(QKERN_QUOTE(QKERN_ISA))
