// Includes the file that QKERN_LOOPS names once for each target, in that target's namespace, beside its ops:
//
//   #include <qkern/simd/ops.hpp>
//   #define QKERN_LOOPS "qkern/kernels/softmax/loops.inl"
//   #include <qkern/simd/for_each_target.inl>

#include <qkern/core/hide_macros.inl>

#if defined(QKERN_HAS_EMULATED)
namespace qkern::inline QKERN_ISA::detail::emulated {
#include QKERN_LOOPS
}
#endif

#if defined(QKERN_HAS_X86)
namespace qkern::inline QKERN_ISA::detail::sse2 {
#include QKERN_LOOPS
}

QKERN_BEGIN_AVX2
namespace qkern::inline QKERN_ISA::detail::avx2 {
#include QKERN_LOOPS
}
QKERN_END_TARGET

QKERN_BEGIN_AVX512
namespace qkern::inline QKERN_ISA::detail::avx512 {
#include QKERN_LOOPS
}
QKERN_END_TARGET
#endif

#if defined(QKERN_HAS_NEON)
namespace qkern::inline QKERN_ISA::detail::neon {
#include QKERN_LOOPS
}
#endif

#if defined(QKERN_HAS_PORTABLE)
namespace qkern::inline QKERN_ISA::detail::portable {
#include QKERN_LOOPS
}
#endif

#undef QKERN_LOOPS

#include <qkern/core/restore_macros.inl>
