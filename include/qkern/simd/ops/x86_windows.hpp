// What two compilers for Windows need before they can compile the wide x86 targets.
#pragma once

#include <immintrin.h>

// For MSVC's ABI, clang before 19 declares only the intrinsics that the command line enables. Each of these headers
// needs those above it.
#if defined(_MSC_VER) && defined(__clang__) && __clang_major__ < 19
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vbmivlintrin.h>
#include <avx512vnniintrin.h>
#include <avx512vlvnniintrin.h>
// clang-format on
#endif

// g++ cannot align a Windows stack to more than 16 bytes, yet it uses aligned moves for some wider vectors there (GCC
// bug 54412). No attribute reaches the temporaries that it makes for calls. So these macros have the assembler turn
// each aligned move in the file into its unaligned twin, which is as fast on aligned data. No other AVX instruction
// that a compiler uses on the stack needs alignment.
#if (defined(_WIN64) || defined(__CYGWIN__)) && defined(__GNUC__) && !defined(__clang__)
asm(R"(
.ifndef .Lqkern_has_unaligned_moves
.set .Lqkern_has_unaligned_moves, 1
.irp suffix, ps, pd
  .macro vmova\suffix operands:vararg
    vmovu\suffix \operands
  .endm
.endr
.irp suffix, , 32, 64
  .macro vmovdqa\suffix operands:vararg
    vmovdqu\suffix \operands
  .endm
.endr
.endif
)");
#endif
