#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/permute/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_permute(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Permute& permute,
                               const Context& context);
QKERN_ENTRY const Stage& stage_for(const Permute& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Reorders axes. The output has the input's type and parameters, and per-axis parameters follow their axis.
template <TensorView In, TensorView Out>
Status permute(const In& in, const Out& out, const Permute& order, const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>, "qkern::permute: the input and the output must have the same DataType");
  return detail_abi::run_permute(detail::movable(in), detail::erase<std::byte>(out), order, context);
}

/// The dense tensor that `permute` makes of `in`, with its quantized axis moved. Blocked parameters are
/// themselves a tensor: permute their arrays by the same order, and give the output those.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Permute& permute) noexcept {
  detail::Checks check("permute");
  Dims order;
  if (!check.shape("in", in.shape) || !detail::check_permute(check, permute, in.shape, order)) return check.status();
  TensorInfo result = detail::with_axes(in, order);
  result.strides = {};
  return result;
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/permute/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
