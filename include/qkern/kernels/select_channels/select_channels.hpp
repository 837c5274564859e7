#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/select_channels/checks.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_select_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                       const SelectChannels& select, const Context& context);
QKERN_ENTRY const Stage& stage_for(const SelectChannels& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Picks and reorders the channels along the last axis.
template <TensorView In, TensorView Out>
Status select_channels(const In& in, const Out& out, const SelectChannels& select,
                       const Context& context = {}) noexcept {
  static_assert(detail::MayShareType<In, Out>,
                "qkern::select_channels: the input and the output must have the same DataType");
  return detail_abi::run_select_channels(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), select,
                                         context);
}

/// The dense tensor that `select_channels` makes of `in`.
inline Result<TensorInfo> output_info(const TensorInfo& in, const SelectChannels& select) noexcept {
  detail::Checks check("select_channels");
  Shape selected;
  if (!detail::check_select_channels(check, select.channels(), in, detail::facts_for(in.type), selected)) {
    return check.status();
  }
  return detail::with_same_codes(in, selected);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/select_channels/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
