// Python's arrays as the library's spans and views. Nothing here copies an array.
#pragma once

#include "module.hpp"

#include <qkern/core/any_view.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/interop/strides.hpp>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <type_traits>

namespace qkern::python {

/// A dense array of any shape, whose elements are taken in row-major order.
template <class T>
using DenseArray = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

/// The elements of a dense array.
template <class T>
std::span<T> span_of(const DenseArray<T>& array) {
  return {array.data(), array.size()};
}

/// A host array with any strides, which must be writable unless `Byte` is const.
template <class Byte>
using StridedArray =
    std::conditional_t<std::is_const_v<Byte>, nb::ndarray<nb::ro, nb::device::cpu>, nb::ndarray<nb::device::cpu>>;

/// The tensor that `info` describes, in an array that has its shape. For a packed or a block type, the array is its
/// dense bytes.
template <class Byte>
BasicAnyView<Byte> view_of(const StridedArray<Byte>& array, TensorInfo info) {
  auto* const first = static_cast<Byte*>(array.data());
  const detail::TypeFacts& type = detail::facts_for(info.type);
  if (type.is_packed() || type.is_block()) return {{first, array.nbytes()}, info};

  if (info.shape != Shape(std::span(array.shape_ptr(), array.ndim())) ||
      array.itemsize() != detail::to_size(type.bytes)) {
    throw std::invalid_argument("the array does not have its tensor's shape and type");
  }
  info.strides = std::span(array.stride_ptr(), array.ndim());
  info = detail::with_unused_strides_reset(info);
  return {{first - detail::first_offset(info) * type.bytes, storage_bytes(info)}, info};
}

}  // namespace qkern::python
