/// A parameter array of a row: one value per element if `Varying`, and else one for all, kept in a register.
template <class T, bool Varying>
class Parameter {
 public:
  using Vector = decltype(splat(T{}));

  QKERN_INLINE explicit Parameter(const T* values) : values_(values), first_(splat(*values)) {}

  /// The values for the vector that starts at element `i`.
  QKERN_INLINE Vector operator[](Index i) const { return Varying ? load(values_ + i) : first_; }

 private:
  const T* values_;
  Vector first_;
};

/// Measures values in steps, as `to_steps` does.
template <Scaling Method, bool Varying>
class Scaler {
 public:
  QKERN_INLINE explicit Scaler(const float* scales) : scale_(scales), first_reciprocal_(splat(1.0f / *scales)) {}

  /// For the vector that starts at element `i`.
  QKERN_INLINE F32 operator()(F32 x, Index i) const {
    if constexpr (Method == Scaling::Divide) return divide(x, scale_[i]);
    return rounded_product(x, Varying ? divide(splat(1.0f), scale_[i]) : first_reciprocal_);
  }

 private:
  Parameter<float, Varying> scale_;
  F32 first_reciprocal_;
};
