#pragma once

#include <qkern/engine/copy/short_runs.hpp>
#include <qkern/simd/ops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Copies a run of `bytes` at each index of an axis whose strides are in bytes. A target's loop takes runs of over
/// `short_run_bytes`. If the source `repeats`, it is `pattern_bytes` of one element, however long the run.
using CopyLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& runs, Index bytes, bool repeats);
inline constexpr Index pattern_bytes = 128;

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/copy/loops.inl"
#include <qkern/simd/for_each_target.inl>
