// Included in a target's namespace, once it has declared its vector types.

inline constexpr Index lanes = Tag::lanes;
inline constexpr Index double_lanes = sizeof(F64) / 8;
inline constexpr Index segments = 4 * lanes / segment_bytes;
inline constexpr Index plane_width = Tag::plane_width;

/// A few vectors that stay in registers. Not std::array, whose functions are compiled for the baseline CPU.
template <class Vector, int Count>
struct Vectors {
  Vector items[std::size_t{Count}];  // NOLINT(modernize-avoid-c-arrays)

  QKERN_INLINE Vector& operator[](int i) { return items[i]; }
  QKERN_INLINE const Vector& operator[](int i) const { return items[i]; }
};

/// Loops work on four vectors at a time: that many 32-bit lanes narrow to one vector of bytes.
template <class Vector>
using Quad = Vectors<Vector, 4>;

inline constexpr Index quad_lanes = 4 * lanes;

/// A quad in 16 bits, in the order of `pack_shorts`.
using Shorts = Vectors<I16, 2>;

/// The same bits in another type of vector.
template <class To, class From>
QKERN_INLINE To as(From x) {
  return QKERN_BIT_CAST(To, x);
}
QKERN_INLINE I32 as_bits(F32 x) { return QKERN_BIT_CAST(I32, x); }
QKERN_INLINE F32 as_float(I32 x) { return QKERN_BIT_CAST(F32, x); }
