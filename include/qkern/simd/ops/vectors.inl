// Included in a target's namespace, once it has declared F32, I32 and `lanes`.

/// A few vectors that stay in registers. Not std::array, whose functions are compiled for the baseline CPU.
template <class Vector, int Count>
struct Vectors {
  Vector items[std::size_t{Count}];  // NOLINT(modernize-avoid-c-arrays)

  QKERN_INLINE Vector& operator[](int i) { return items[i]; }
  QKERN_INLINE const Vector& operator[](int i) const { return items[i]; }
};

/// Rows work on four vectors at a time: that many 32-bit lanes narrow to one vector of bytes.
template <class Vector>
using Quad = Vectors<Vector, 4>;

inline constexpr Index quad_lanes = 4 * lanes;
static_assert(chunk % quad_lanes == 0);
