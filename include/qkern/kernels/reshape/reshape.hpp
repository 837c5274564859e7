#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/reshape/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_reshape(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Reshape& reshape,
                               const Context& context);
QKERN_ENTRY const Stage& stage_for(const Reshape& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Copies the elements of a tensor, in row-major order, to one of another shape.
template <TensorView In, TensorView Out>
Status reshape(const In& in, const Out& out, const Reshape& reshape, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::reshape: the input and the output must have the same DataType");
  return detail_abi::run_reshape(detail::movable(in), detail::erase<std::byte>(out), reshape, context);
}

/// The dense tensor that `reshape` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Reshape& reshape) noexcept {
  detail::Checks check(Reshape::kernel);
  Shape shape;
  if (!detail::check_reshape(check, reshape, in, detail::facts_for(in.type), shape)) return check.status();
  return detail::with_same_codes(in, shape);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/reshape/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
