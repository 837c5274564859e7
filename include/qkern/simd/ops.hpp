// The ops of each target in this build, and the helpers that loops build on them.
//
// Loops are compiled under target pragmas, where a standard header must not be included. So this includes what they
// use.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/simd/loop_types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numbers>
#include <type_traits>

#if defined(QKERN_HAS_EMULATED)
#include <qkern/simd/ops/emulated.hpp>
#elif defined(QKERN_HAS_X86)
#include <qkern/simd/ops/x86_windows.hpp>

#include <qkern/simd/ops/avx2.hpp>
#include <qkern/simd/ops/avx512.hpp>
#include <qkern/simd/ops/sse2.hpp>
#elif defined(QKERN_HAS_NEON)
#include <qkern/simd/ops/neon.hpp>
#elif defined(QKERN_HAS_PORTABLE)
#include <qkern/simd/ops/portable.hpp>
#endif

#define QKERN_LOOPS "qkern/simd/helpers.inl"
#include <qkern/simd/for_each_target.inl>
