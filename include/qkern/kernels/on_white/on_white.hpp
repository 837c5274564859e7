// The stage that makes RGB of RGBA as transformers does, by laying the image on white. Only the image processor uses
// it.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/on_white/descriptor.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const OnWhite& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/on_white/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
