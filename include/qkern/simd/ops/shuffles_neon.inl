// Neon's ops that reorder bytes.

inline constexpr Index segments = 1;

QKERN_INLINE Bytes load_vector(const std::byte* from) { return load_bytes(from); }
QKERN_INLINE Bytes load_segments(const std::byte* first, const std::byte* /*second*/) { return load_bytes(first); }
QKERN_INLINE void store_segment(std::byte* to, Bytes x, Index /*segment*/) { store_bytes(to, x); }

QKERN_INLINE Bytes select_bytes(Bytes x, Bytes order) {
#if defined(__aarch64__)
  return vqtbl1q_u8(x, order);
#else
  const uint8x8x2_t table{{vget_low_u8(x), vget_high_u8(x)}};
  return vcombine_u8(vtbl2_u8(table, vget_low_u8(order)), vtbl2_u8(table, vget_high_u8(order)));
#endif
}

template <Index Size>
QKERN_INLINE Vectors<Bytes, 2> zip(Bytes a, Bytes b) {
  if constexpr (Size == 1) {
    const uint8x16x2_t pair = vzipq_u8(a, b);
    return {pair.val[0], pair.val[1]};
  } else if constexpr (Size == 2) {
    const uint16x8x2_t pair = vzipq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b));
    return {vreinterpretq_u8_u16(pair.val[0]), vreinterpretq_u8_u16(pair.val[1])};
  } else {
    const uint32x4x2_t pair = vzipq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b));
    return {vreinterpretq_u8_u32(pair.val[0]), vreinterpretq_u8_u32(pair.val[1])};
  }
}

/// ld2 to ld4 and st2 to st4, for elements of `Size` bytes.
template <Index Size, int Channels>
struct Structured;

#define QKERN_STRUCTURED(bits, count, channels)                                                                  \
  template <>                                                                                                    \
  struct Structured<(bits) / 8, channels> {                                                                      \
    using Element = std::uint##bits##_t;                                                                         \
    using Vector = uint##bits##x##count##_t;                                                                     \
    using Planes = uint##bits##x##count##x##channels##_t;                                                        \
    QKERN_INLINE static Planes load(const void* from) { return vld##channels##q_u##bits((const Element*)from); } \
    QKERN_INLINE static void store(void* to, Planes planes) { vst##channels##q_u##bits((Element*)to, planes); }  \
  }
QKERN_STRUCTURED(8, 16, 2);
QKERN_STRUCTURED(8, 16, 3);
QKERN_STRUCTURED(8, 16, 4);
QKERN_STRUCTURED(16, 8, 2);
QKERN_STRUCTURED(16, 8, 3);
QKERN_STRUCTURED(16, 8, 4);
QKERN_STRUCTURED(32, 4, 2);
QKERN_STRUCTURED(32, 4, 3);
QKERN_STRUCTURED(32, 4, 4);
#undef QKERN_STRUCTURED

inline constexpr Index plane_width = 16;

template <Index Size, int Channels>
QKERN_INLINE void split_channels(std::byte* planes, const std::byte* pixels, Index plane_bytes) {
  const auto x = Structured<Size, Channels>::load(pixels);
  QKERN_UNROLL
  for (int k = 0; k < Channels; ++k) store_bytes(planes + k * plane_bytes, QKERN_BIT_CAST(Bytes, x.val[k]));
}

template <Index Size, int Channels>
QKERN_INLINE void merge_channels(std::byte* pixels, const std::byte* planes, Index plane_bytes) {
  using Access = Structured<Size, Channels>;
  typename Access::Planes x;
  QKERN_UNROLL
  for (int k = 0; k < Channels; ++k) {
    x.val[k] = QKERN_BIT_CAST(typename Access::Vector, load_bytes(planes + k * plane_bytes));
  }
  Access::store(pixels, x);
}

#include <qkern/simd/ops/shuffles.inl>
