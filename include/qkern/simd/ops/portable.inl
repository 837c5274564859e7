// The ops that xsimd gives exactly on every CPU. Included in a target's namespace, once it has declared `Arch`.
//
// With these come the operators + - * & | ^ and the comparisons. Never use `/`: on Neon, xsimd's is an estimate.

using F32 = xsimd::batch<float, Arch>;
using I32 = xsimd::batch<std::int32_t, Arch>;
inline constexpr Index lanes = F32::size;

#include <qkern/simd/ops/vectors.inl>

QKERN_INLINE F32 splat(float value) { return F32::broadcast(value); }
QKERN_INLINE I32 splat(std::int32_t value) { return I32::broadcast(value); }
QKERN_INLINE F32 load(const float* from) { return F32::load_unaligned(from); }
QKERN_INLINE I32 load(const std::int32_t* from) { return I32::load_unaligned(from); }
QKERN_INLINE void store(float* to, F32 x) { x.store_unaligned(to); }
QKERN_INLINE void store(std::int32_t* to, I32 x) { x.store_unaligned(to); }

// The signature of xsimd::bitwise_cast changes between versions.
QKERN_INLINE I32 as_bits(F32 x) { return QKERN_BIT_CAST(I32::register_type, x.data); }
QKERN_INLINE F32 as_float(I32 x) { return QKERN_BIT_CAST(F32::register_type, x.data); }

QKERN_INLINE F32 select(F32::batch_bool_type mask, F32 yes, F32 no) { return xsimd::select(mask, yes, no); }
QKERN_INLINE I32 select(I32::batch_bool_type mask, I32 yes, I32 no) { return xsimd::select(mask, yes, no); }
QKERN_INLINE I32 min(I32 a, I32 b) { return xsimd::min(a, b); }
QKERN_INLINE I32 max(I32 a, I32 b) { return xsimd::max(a, b); }

/// `a * b` in a form that the compiler cannot fuse with a later add.
QKERN_INLINE F32 rounded_product(F32 a, F32 b) {
  F32::register_type product = (a * b).data;
  QKERN_HIDE(product);
  return product;
}
