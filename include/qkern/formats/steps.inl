// Ways to measure values in steps. Each takes the quad that starts at element `i`.

/// The least scale whose reciprocal is finite.
inline constexpr float least_invertible = 0x1p-128f + 0x1p-149f;

/// A codec's scales or zero points, a quad at a time.
template <class T, Spacing Each>
class QuadParameter {
 public:
  using Vector = decltype(splat(T{}));

  QKERN_INLINE explicit QuadParameter(const T* values, Spacing spacing = Each)
      : values_(values), first_(*values), spacing_(spacing) {}

  QKERN_INLINE Quad<Vector> operator[](Index i) const {
    if constexpr (Each == Spacing::PerElement || Each == Spacing::Any) {
      if (Each != Spacing::Any || spacing_ == Spacing::PerElement) return load_quad(values_ + i);
    }
    if constexpr (Each == Spacing::PerBundle || Each == Spacing::Any) {
      static_assert(bundle_length % lanes == 0, "a vector must lie within one bundle");
      if (Each != Spacing::Any || spacing_ == Spacing::PerBundle) {
        const T* bundle = values_ + to_size(i) / bundle_length;
        return {splat(bundle[0]), splat(bundle[lanes / bundle_length]), splat(bundle[2 * lanes / bundle_length]),
                splat(bundle[3 * lanes / bundle_length])};
      }
    }
    const Vector value = splat(first_);
    return {value, value, value, value};
  }

 private:
  const T* values_;
  T first_;
  Spacing spacing_;
};

/// `x / scale`, or 0 where the scale is.
QKERN_INLINE F32 quotient(F32 x, F32 scale) { return zero_if(equal(scale, splat(0.0f)), divide(x, scale)); }

/// As `to_steps` does, for any rule and any f32 scales.
template <Spacing Each>
struct AnyScaler {
  QuadParameter<float, Each> scales;
  Scaling scaling;

  /// The same, except that it is infinite or NaN where a scale is zero, or a reciprocal is not finite.
  [[nodiscard]] QKERN_INLINE Quad<F32> unchecked(Quad<F32> x, Index i) const {
    const Quad<F32> scale = scales[i];
    if (scaling == Scaling::Divide) [[likely]] {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = divide(x[k], scale[k]);
    } else {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) x[k] = rounded_product(x[k], divide(splat(1.0f), scale[k]));
    }
    return x;
  }

  QKERN_INLINE Quad<F32> operator()(const Quad<F32>& x, Index i) const {
    const Quad<F32> scale = scales[i];
    Quad<F32> steps;
    if (scaling == Scaling::Divide) [[likely]] {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) steps[k] = quotient(x[k], scale[k]);
      return steps;
    }
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) steps[k] = rounded_product(x[k], divide(splat(1.0f), scale[k]));
    const I32 least = min(min(magnitude_bits(scale[0]), magnitude_bits(scale[1])),
                          min(magnitude_bits(scale[2]), magnitude_bits(scale[3])));
    const I32 limit = splat_bits(bits_of(least_invertible));
    if (!all(less(limit - splat(1), least))) [[unlikely]] {
      QKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        steps[k] = select(less(magnitude_bits(scale[k]), limit), quotient(x[k], scale[k]), steps[k]);
      }
    }
    return steps;
  }
};

/// `Scaling::Reciprocal`, with one scale.
struct Multiplier {
  float reciprocal;

  QKERN_INLINE Quad<F32> operator()(Quad<F32> x, Index /*i*/) const {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = rounded_product(x[k], splat(reciprocal));
    return x;
  }
};

/// Stands in for a division by one scale, where multiply-add is fused: `x * high + x * low`, with 1 / scale split in
/// two.
///
/// Take x and the scale s in [1, 2), with mantissas X and S. Before its last rounding, the sum is within 3 * 2^-48 of
/// x / s. A code changes only if that crosses a midpoint next to a tie, and for codes of b bits the 25-bit mantissa M
/// of such a midpoint is +-1 modulo 2^(24 - b). The quotient lies at least d * 2^-49 from it, where the whole number d
/// = |X * 2^k - S * M| is never 0, and is +-S to the same modulus. So only an S within 6 of a multiple of the modulus,
/// and not on one, can fail.
class SplitReciprocal {
 public:
  /// Whether this gives the codes of true division, for a moderate scale.
  QKERN_INLINE static bool is_exact(float scale, int code_bits) {
    const std::uint32_t modulus = 1U << (24 - code_bits);
    return bits_of(scale) % modulus == 0 || (bits_of(scale) + 6) % modulus > 12;
  }

  /// `low` is above zero, so that an infinity stays one.
  QKERN_INLINE explicit SplitReciprocal(float scale) : high_(1.0f / scale) {
    const auto s = static_cast<double>(scale);  // In which these products, and one less than them, are exact.
    if (s * static_cast<double>(high_) >= 1) high_ = float_of(bits_of(high_) - 1);
    low_ = static_cast<float>((1 - s * static_cast<double>(high_)) / s);
  }

  QKERN_INLINE Quad<F32> operator()(Quad<F32> x, Index /*i*/) const {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = multiply_add(x[k], splat(high_), x[k] * splat(low_));
    return x;
  }

 private:
  float high_;
  float low_;
};
