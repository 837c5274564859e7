// The intrinsics of AVX2, FMA and F16C.
//
// Nearly all of g++'s <immintrin.h> is AVX-512, and reading that costs every file that includes qkern over half as much
// as xsimd does. Its parts have their own guards, so a later <immintrin.h> still works.
#pragma once

#if !defined(__clang__) && __GNUC__ <= 15 && !defined(_IMMINTRIN_H_INCLUDED)
#include <smmintrin.h>

#define _IMMINTRIN_H_INCLUDED  // The parts refuse to be read without it.
#include <avxintrin.h>

#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif
