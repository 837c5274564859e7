#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_standardize(const Source& in, const Sink& out, const Standardize& by, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Standardize& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// `(x - mean[c]) / stddev[c]` in f32, from any type to any type. Codes with no parameters are pixel values.
template <TensorView In, TensorView Out>
Status standardize(const In& in, const Out& out, const Standardize& by, Rounding rule = rounding::onnx,
                   const Context& context = {}) noexcept {
  return detail_abi::run_standardize(detail::source(in), detail::sink(out, rule), by, context);
}
QKERN_WITH_DEFAULT_ROUNDING(standardize, Standardize)

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/standardize/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
