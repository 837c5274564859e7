// The functions between a QKERN_BEGIN and QKERN_END_TARGET may use that target's instructions, whatever the flags.
#pragma once

#include <qkern/core/compiler.hpp>

#if defined(__clang__)
#define QKERN_BEGIN_TARGET(features) \
  QKERN_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define QKERN_END_TARGET QKERN_PRAGMA(clang attribute pop)
#else
#define QKERN_BEGIN_TARGET(features) QKERN_PRAGMA(GCC push_options) QKERN_PRAGMA(GCC target(features))
#define QKERN_END_TARGET QKERN_PRAGMA(GCC pop_options)
#endif

#define QKERN_BEGIN_AVX2 QKERN_BEGIN_TARGET("avx2,fma,f16c")
#define QKERN_BEGIN_AVX512 QKERN_BEGIN_TARGET("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi,avx512vnni")
