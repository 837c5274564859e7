#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/debug/descriptor.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_debug(const Input& in, const Debug& debug);
QKERN_ENTRY const Stage& stage_for(const Debug& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA {

/// Writes a tensor's stored values as one line of JSON, in the form of Arm NN's Debug layer, and flushes it.
/// It throws only if the stream has been told to. A stream that fails may hold part of the line.
template <TensorView In>
Status debug(const In& in, const Debug& debug = {}) {
  return detail_abi::run_debug(detail::source(in, {detail::scalar_decoder_for(in)}), debug);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/debug/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
