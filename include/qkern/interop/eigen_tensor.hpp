// Extends `from_eigen` to Eigen's Tensor, TensorFixedSize and TensorMap, and `to_eigen` to Tensor, of which it gives a
// TensorMap. That has no strides, so the view must be dense in the tensor's storage order. Opt-in.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/interop/eigen.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

namespace qkern::inline QKERN_ISA::detail {

template <class Object, bool Owns>
struct EigenTensorLayout {
  static constexpr bool owns_elements = Owns;
  static constexpr int rank = static_cast<int>(Object::NumIndices);
  static_assert(rank <= max_rank, "qkern: a tensor has at most 8 axes");

  static Shape shape(const Object& object) {
    // The axes are constants, since some of these types take a signed one, and others an unsigned one.
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return Shape{object.dimension(Axes)...};
    }(std::make_integer_sequence<int, rank>());
  }

  static Dims strides(const Object& object) {
    const Shape extents = shape(object);
    const bool is_row_major = int{Object::Layout} == int{Eigen::RowMajor};
    Dims strides;
    for (int axis = 0; axis < rank; ++axis) {
      strides.push_back(is_row_major ? dense_stride(extents, axis) : product(extents, 0, axis));
    }
    return strides;
  }
};

template <class Scalar, int Rank, int Options, class Integer>
struct EigenLayout<Eigen::Tensor<Scalar, Rank, Options, Integer>>
    : EigenTensorLayout<Eigen::Tensor<Scalar, Rank, Options, Integer>, true> {
  static constexpr Shape fixed_shape = [] {
    Shape shape;
    for (int axis = 0; axis < Rank; ++axis) shape.push_back(Eigen::Dynamic);
    return shape;
  }();

  template <class Strides, class Element>
  static auto map(Element* data, const Shape& shape, const Dims& /*strides*/) {
    using Plain = Eigen::Tensor<Scalar, Rank, Options, Integer>;
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return Eigen::TensorMap<ConstLike<Element, Plain>>(data, static_cast<Integer>(shape[Axes])...);
    }(std::make_integer_sequence<int, Rank>());
  }
};

template <class Scalar, class Sizes, int Options, class Integer>
struct EigenLayout<Eigen::TensorFixedSize<Scalar, Sizes, Options, Integer>>
    : EigenTensorLayout<Eigen::TensorFixedSize<Scalar, Sizes, Options, Integer>, true> {};

template <class Plain, int Options>
struct EigenLayout<Eigen::TensorMap<Plain, Options>> : EigenTensorLayout<Eigen::TensorMap<Plain, Options>, false> {};

}  // namespace qkern::inline QKERN_ISA::detail

#include <qkern/core/restore_macros.inl>
