// Defines QKERN_XSIMD_HAS_VECTORS if the portable target can use the installed xsimd on this CPU.
// It reads only xsimd's macros, which costs no time to compile.
#pragma once

#if __has_include(<xsimd/config/xsimd_config.hpp>)
#include <xsimd/config/xsimd_config.hpp>
#endif

// xsimd turns its WebAssembly code on only for Emscripten, though that code needs nothing but clang's intrinsics.
#if defined(__wasm_simd128__) && defined(XSIMD_WITH_WASM) && !XSIMD_WITH_WASM
#if defined(XSIMD_HPP)
#error "qkern: on WebAssembly, include qkern before xsimd, which by itself uses SIMD only under Emscripten."
#endif
#undef XSIMD_NO_SUPPORTED_ARCHITECTURE
#undef XSIMD_WITH_WASM
#define XSIMD_WITH_WASM 1  // NOLINT(modernize-macro-to-enum)
#endif

#if XSIMD_VERSION_MAJOR * 100 + XSIMD_VERSION_MINOR < 801 || defined(XSIMD_NO_SUPPORTED_ARCHITECTURE)
// There is no xsimd, or it does not know this CPU. That is worth saying only where the CPU has vectors.
#if defined(__wasm_simd128__) || defined(_M_X64) || defined(_M_ARM64) || defined(__riscv_v_fixed_vlen)
#pragma message(                                                                                        \
    "qkern: no xsimd that knows this CPU is on the include path, so only the slow reference is built. " \
    "Add xsimd 14, or define QKERN_NO_SIMD.")
#endif
#elif (defined(__wasm__) && !defined(__wasm_simd128__)) || (defined(__aarch64__) && !defined(__ARM_NEON))
// xsimd assumes vectors that the compiler's flags have turned off.
#elif defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
// The loops take the first bytes of a lane for its low ones.
#elif !XSIMD_WITH_RVV || (XSIMD_RVV_BITS >= 128 && XSIMD_RVV_BITS <= 512)
#define QKERN_XSIMD_HAS_VECTORS
#endif
