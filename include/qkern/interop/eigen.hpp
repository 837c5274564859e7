// Eigen's matrices, arrays, maps and blocks as views, and back. Opt-in: needs Eigen 3.4 or later on the include path.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/checks.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/interop/strides.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

namespace qkern::inline QKERN_ISA::detail {

/// The type that a scalar implies. An integer implies none, since it may hold any kind of code.
template <class Scalar>
inline constexpr std::optional<DataType> implied_type = []() -> std::optional<DataType> {
  if (std::is_same_v<Scalar, float>) return DataType::Float32;
  if (std::is_same_v<Scalar, Eigen::half>) return DataType::Float16;
  if (std::is_same_v<Scalar, Eigen::bfloat16>) return DataType::BFloat16;
  if (std::is_same_v<Scalar, bool>) return DataType::Boolean;
  return std::nullopt;
}();

template <class Scalar, DataType Type>
concept HoldsElementOf =
    bits_of_codec<Codec<Type>> >= 8 && (std::is_same_v<Scalar, StorageOf<Type>> || implied_type<Scalar> == Type);

/// `Target`, and const if `Model` is.
template <class Model, class Target>
using ConstLike = std::conditional_t<std::is_const_v<Model>, const Target, Target>;

/// How one family of Eigen's types lays out its elements. interop/eigen_tensor.hpp adds the tensors.
template <class Object>
struct EigenLayout {
  static_assert(!std::is_same_v<Object, Object>,
                "qkern: this is not an Eigen object that lies in memory. Assign an expression to a matrix first, and "
                "for tensors include <qkern/interop/eigen_tensor.hpp>");
};

template <class Object>
  requires std::derived_from<Object, Eigen::DenseBase<Object>> && ((int{Object::Flags} & Eigen::DirectAccessBit) != 0)
struct EigenLayout<Object> {
  static constexpr bool owns_elements = std::derived_from<Object, Eigen::PlainObjectBase<Object>>;
  static constexpr bool is_vector = Object::IsVectorAtCompileTime;
  static constexpr Shape fixed_shape = is_vector
                                           ? Shape{int{Object::SizeAtCompileTime}}
                                           : Shape{int{Object::RowsAtCompileTime}, int{Object::ColsAtCompileTime}};

  static Shape shape(const Object& object) {
    return is_vector ? Shape{object.size()} : Shape{object.rows(), object.cols()};
  }

  static Dims strides(const Object& object) {
    return is_vector ? Dims{object.innerStride()} : Dims{object.rowStride(), object.colStride()};
  }

  /// A map with as many of these strides as `Strides` leaves open.
  template <class Strides, class Scalar>
  static auto map(Scalar* data, const Shape& shape, const Dims& strides) {
    constexpr int fixed_outer = Strides::OuterStrideAtCompileTime;
    constexpr int fixed_inner = Strides::InnerStrideAtCompileTime;
    const auto narrow = [](Index value) { return static_cast<Eigen::Index>(value); };
    const Index inner = strides[!is_vector && Object::IsRowMajor ? 1 : 0];
    const Index outer = is_vector ? shape[0] * inner : strides[Object::IsRowMajor ? 0 : 1];
    using Stride = Eigen::Stride<fixed_outer, fixed_inner>;
    using Map = Eigen::Map<ConstLike<Scalar, Object>, Eigen::Unaligned, Stride>;
    const Stride stride(fixed_outer == Eigen::Dynamic ? narrow(outer) : fixed_outer,
                        fixed_inner == Eigen::Dynamic ? narrow(inner) : fixed_inner);
    if constexpr (is_vector) {
      return Map(data, narrow(shape[0]), stride);
    } else {
      return Map(data, narrow(shape[0]), narrow(shape[1]), stride);
    }
  }
};

/// Whether an Eigen type, with this scalar, index and fixed extents, can describe a valid tensor.
template <class Plain>
bool check_eigen_type(Checks& check, const TensorInfo& info) {
  constexpr Shape fixed = EigenLayout<Plain>::fixed_shape;
  if (info.shape.rank() != fixed.rank()) {
    return check.refuse({"view: shape ", info.shape, " must have rank ", fixed.rank(), " for this Eigen type"});
  }
  const Dims strides = strides_of(info);
  for (int axis = 0; axis < fixed.rank(); ++axis) {
    if (fixed[axis] != Eigen::Dynamic && fixed[axis] != info.shape[axis]) {
      return check.refuse({"view: axis ", axis, " of shape ", info.shape, " must have extent ", fixed[axis]});
    }
    if (!std::in_range<decltype(std::declval<Plain>().size())>(std::max(info.shape[axis], span_of(info)))) {
      return check.refuse({"view: shape ", info.shape, " overflows Eigen's index"});
    }
    if (first_offset(info) > 0) return check.refuse({"view: strides ", strides, " must not be negative for Eigen"});
    if (strides[axis] == 0 && info.shape[axis] > 1 && info.element_count() > 0) {
      return check.refuse({"view: strides ", strides, " repeat elements, and Eigen may take a stride of 0 for dense"});
    }
  }
  return true;
}

/// Whether Eigen's strides reach the same elements as the tensor's own.
inline bool check_eigen_strides(Checks& check, const TensorInfo& info, const Dims& mapped) {
  const Dims strides = strides_of(info);
  for (int axis = 0; axis < strides.rank(); ++axis) {
    if (strides[axis] != mapped[axis] && info.shape[axis] > 1 && info.element_count() > 0) {
      return check.refuse({"view: strides must be ", mapped, " for this Eigen type, but are ", strides});
    }
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Views the elements of an Eigen object in place, in either storage order: `object(i, j)` is element `[i, j]`.
/// A vector type has rank 1. A const object gives a `ConstView`.
template <DataType Type, class Object>
auto from_eigen(Object&& object, const Quantization& quantization = {}) noexcept {
  using Layout = detail::EigenLayout<std::remove_cvref_t<Object>>;
  static_assert(!Layout::owns_elements || std::is_lvalue_reference_v<Object>,
                "qkern::from_eigen: a view borrows its buffer, so a temporary matrix or tensor would dangle");
  using Scalar = std::remove_pointer_t<decltype(object.data())>;
  static_assert(detail::HoldsElementOf<std::remove_const_t<Scalar>, Type>,
                "qkern::from_eigen: the scalar does not hold one element of this DataType");
  using Element = detail::ConstLike<Scalar, StorageOf<Type>>;

  const TensorInfo info =
      detail::with_unused_strides_reset({.shape = Layout::shape(object), .strides = Layout::strides(object)});
  const std::span buffer(reinterpret_cast<Element*>(object.data()) - detail::first_offset(info),
                         detail::to_size(detail::span_of(info)));
  return BasicView<Type, Element>(buffer, info.shape, quantization).with_strides(info.strides);
}

/// `from_eigen` for `float`, `Eigen::half`, `Eigen::bfloat16` and `bool`, which imply their `DataType`.
template <class Object>
auto from_eigen(Object&& object) noexcept {
  constexpr auto type = detail::implied_type<std::remove_const_t<typename std::remove_cvref_t<Object>::Scalar>>;
  static_assert(type.has_value(), "qkern::from_eigen: this scalar implies no DataType; write from_eigen<Type>(...)");
  return from_eigen<type.value_or(DataType::Float32)>(std::forward<Object>(object));
}

/// An `Eigen::Map` of type `Plain`, such as `Eigen::MatrixXf`, over a view's elements. Codes stay codes. The default
/// `Strides` fits any layout. Eigen is faster with `Eigen::OuterStride<>`, and views that do not fit it are refused.
template <class Plain, class Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>, TensorView In>
auto to_eigen(const In& view) noexcept {
  using Layout = detail::EigenLayout<Plain>;
  using Scalar = typename Plain::Scalar;
  static_assert(Layout::owns_elements, "qkern::to_eigen: name the type to map, such as Eigen::MatrixXf, and not a map");
  using Element = detail::ConstLike<std::remove_pointer_t<decltype(view.buffer().data())>, Scalar>;
  using Map = decltype(Layout::template map<Strides>(std::declval<Element*>(), {}, {}));

  const TensorInfo info = detail::with_unused_strides_reset(view.info());
  bool is_held = detail::is_typed_view<In>;
  if constexpr (detail::is_typed_view<In>) {
    static_assert(detail::HoldsElementOf<Scalar, In::type>,
                  "qkern::to_eigen: the scalar does not hold one element of this DataType");
  } else {
    detail::visit_data_type(info.type, [&]<DataType Type>() { is_held = detail::HoldsElementOf<Scalar, Type>; });
  }

  detail::Checks check("to_eigen");
  const auto tensor = detail::erase<const std::byte>(view).seen_as(info);
  if (!check.input("view", tensor) ||
      !(is_held || check.refuse({"view: the Eigen type's scalar does not hold one ", tensor.type.name})) ||
      !detail::check_eigen_type<Plain>(check, info)) {
    return Result<Map>(check.status());
  }
  const Map map = Layout::template map<Strides>(reinterpret_cast<Element*>(view.buffer().data()), info.shape,
                                                detail::strides_of(info));
  const bool fits = detail::check_eigen_strides(check, info, detail::EigenLayout<Map>::strides(map));
  return fits ? Result<Map>(map) : Result<Map>(check.status());
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
