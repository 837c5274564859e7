#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/lrn/descriptor.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_local_response_norm(const Source& in, const Sink& out, const LocalResponseNorm& norm,
                                           const Context& context);
QKERN_ENTRY const Stage& stage_for(const LocalResponseNorm& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Local response normalization, from any type to any type.
template <TensorView In, TensorView Out>
Status local_response_norm(const In& in, const Out& out, const LocalResponseNorm& norm, Rounding rule = rounding::onnx,
                           const Context& context = {}) noexcept {
  return detail_abi::run_local_response_norm(detail::source(in), detail::sink(out, rule), norm, context);
}
QKERN_WITH_DEFAULT_ROUNDING(local_response_norm, LocalResponseNorm)

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/lrn/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
