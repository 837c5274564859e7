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

/// `Scaling::Divide`, with one scale that `splits_exactly`.
struct SplitScaler {
  SplitReciprocal split;

  QKERN_INLINE Quad<F32> operator()(Quad<F32> x, Index /*i*/) const {
    QKERN_UNROLL
    for (int k = 0; k < 4; ++k) x[k] = multiply_add(x[k], splat(split.high), x[k] * splat(split.low));
    return x;
  }
};
