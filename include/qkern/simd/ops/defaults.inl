// The ops that a target need not define. Each ends in an empty pack of arguments, so that overload resolution prefers
// a target's own function of the same name, which it declares before it includes this file.

#define QKERN_DEFAULT         \
  template <class... Default> \
  QKERN_INLINE

#include <qkern/simd/ops/default_arithmetic.inl>
#include <qkern/simd/ops/default_bytes.inl>
#include <qkern/simd/ops/default_narrowing.inl>
#include <qkern/simd/ops/default_small_floats.inl>

#undef QKERN_DEFAULT
