/// A parameter array of a loop: one value per element if `Varying`, and else one for all, kept in a register.
template <class T, bool Varying>
class Parameter {
 public:
  using Vector = decltype(splat(T{}));

  QKERN_INLINE explicit Parameter(const T* values) : values_(values), first_(splat(*values)) {}

  /// The values for the vector that starts at element `i`.
  QKERN_INLINE Vector operator[](Index i) const { return Varying ? load(values_ + i) : first_; }

  /// The values for one of the places that `places.inl` visits.
  template <class Place>
    requires std::is_class_v<Place>
  QKERN_INLINE Vector operator[](Place place) const {
    return Varying ? place.read(values_) : first_;
  }

 private:
  const T* values_;
  Vector first_;
};
