// The two commonest curves of a filter. `Real` is a double in filter.hpp, and a vector of them in the loops.

/// From a centre to that of pixel x, in the units of the curve.
template <class Real>
QKERN_INLINE constexpr Real curve_offset(Real x, Real centre, double squeeze) {
  return rounded_product(x - centre + 0.5, Real{} + squeeze);
}

template <class Real>
QKERN_INLINE constexpr Real triangle_curve(Real offset) {
  const Real x = offset < -offset ? -offset : offset;
  return x < 1.0 ? 1.0 - x : Real{};
}

/// Keys' cubic. Subtracting a zero puts `a` in each lane, and keeps the sign of -0.
template <class Real>
QKERN_INLINE constexpr Real cubic_curve(Real offset, double a) {
  const Real x = offset < -offset ? -offset : offset;
  return x < 1.0   ? rounded_product((rounded_product(Real{} + (a + 2), x) - (a + 3)) * x, x) + 1.0
         : x < 2.0 ? rounded_product(rounded_product(rounded_product(x - 5.0, x) + 8.0, x) - 4.0, a - Real{})
                   : Real{};
}
