// What the loops of several kernels build on the ops.

#include <qkern/simd/traffic.inl>

#include <qkern/simd/places.inl>
#include <qkern/simd/power.inl>

/// For loops that never work in place: a last turn that would overrun moves back, and overlaps the one before.
/// The turn after `start`, among turns of `width` that cover `0..n - 1`; `n` or more after the last.
QKERN_INLINE Index next_start(Index start, Index width, Index n) {
  const Index next = start + width;
  return next < n && next + width > n ? n - width : next;
}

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

/// `pointer + stride`, as one add. Otherwise g++ keeps a table of the stride's multiples on the stack.
template <class Byte>
QKERN_INLINE Byte* advanced(Byte* pointer, Index stride) {
  pointer += stride;
  QKERN_HIDE_POINTER(pointer);
  return pointer;
}

/// One channel of what `load_neighbours` gives, as the 16-bit halves that `multiply_pairs` takes.
QKERN_INLINE I32 channel_pairs(const Vectors<I32, 2>& neighbours, int channel) {
  const I32 both = neighbours[channel / 2];
  return channel % 2 == 0 ? both & splat(0x00ff'00ff) : as<I32>(as<U16>(both) >> 8);
}
