#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/softmax/descriptor.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_softmax(const Source& in, const Sink& out, const Softmax& how, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Softmax& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Softmax along an axis, from any type to any type. An input of -infinity gives exactly 0.
template <TensorView In, TensorView Out>
Status softmax(const In& in, const Out& out, const Softmax& how = {}, Rounding rule = rounding::onnx,
               const Context& context = {}) noexcept {
  return detail_abi::run_softmax(detail::source(in), detail::sink(out, rule), how, context);
}
QKERN_WITH_DEFAULT_ROUNDING(softmax, Softmax)

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/softmax/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
