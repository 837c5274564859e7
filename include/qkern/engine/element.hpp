// Access to single elements by their coordinates: all that the reference kernels are written in.
#pragma once

#include <qkern/engine/tensor.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::reference {

/// One index per axis.
using Coordinates = Dims;

/// Moves to the next element of the box that varies axes `first` to `last - 1`, in row-major order.
QKERN_NOINLINE inline void advance(Coordinates& at, const Shape& shape, int first, int last) {
  for (int axis = last - 1; axis >= first && ++at[axis] == shape[axis]; --axis) at[axis] = 0;
}

/// Calls `visit` for each element of that box.
template <class Visit>
void for_each_along(const Shape& shape, int first, int last, Coordinates at, const Visit& visit) {
  for (int axis = first; axis < last; ++axis) at[axis] = 0;
  for (Index left = product(shape, first, last); left > 0; --left, advance(at, shape, first, last)) visit(at);
}

/// Calls `visit` with the coordinates of each element, in row-major order.
template <class Visit>
void for_each_element(const Shape& shape, const Visit& visit) {
  for_each_along(shape, 0, shape.rank(), shape, visit);
}

/// The coordinates of the element at a row-major position.
QKERN_NOINLINE inline Coordinates coordinates_of(const Shape& shape, Index position) {
  Coordinates at = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    at[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return at;
}

inline Index offset_of(const TensorInfo& info, const Coordinates& at) {
  Index offset = 0;
  for (int axis = 0; axis < at.rank(); ++axis) {
    offset = has_strides(info) ? offset + at[axis] * info.strides[axis] : offset * info.shape[axis] + at[axis];
  }
  return offset;
}

/// An element as it is stored.
QKERN_NOINLINE inline ElementBytes load_bytes(const Tensor<const std::byte>& in, const Coordinates& at) {
  const Index offset = offset_of(in.info, at);
  if (in.type.is_packed()) return {load_packed(in, offset)};
  ElementBytes element{};
  copy_element(element.data(), in.data + offset * in.type.bytes, in.type.bytes);
  return element;
}

/// Sets an element to the bytes at `element`.
QKERN_NOINLINE inline void store_bytes(const Tensor<std::byte>& out, const Coordinates& at, const std::byte* element) {
  const Index offset = offset_of(out.info, at);
  if (out.type.is_packed()) return store_packed(out, offset, *element);
  copy_element(out.data + offset * out.type.bytes, element, out.type.bytes);
}

/// An element's code, or its bits if the type is not quantized.
inline std::int64_t load_code(const Tensor<const std::byte>& in, const Coordinates& at) {
  return code_in(load_bytes(in, at).data(), in.type);
}

inline Affine parameters(const TensorInfo& info, const Coordinates& at) { return affine_of_element(info, at); }

/// The real value of an element.
QKERN_NOINLINE inline float load(const Input& in, const Coordinates& at) {
  return in.decode(load_bytes(in, at).data(), parameters(in.info, at));
}

/// Encodes a real value into an element.
QKERN_NOINLINE inline void store(const Output& out, const Coordinates& at, float value) {
  ElementBytes element{};
  out.encode(value, element.data(), parameters(out.info, at), out.rounding);
  store_bytes(out, at, element.data());
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
