#pragma once

#include <qkern/engine/copy/short_runs.hpp>
#include <qkern/simd/ops.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Copies a run of `bytes` at each index of an axis whose strides are in bytes. A target's loop takes runs of over
/// `short_run_bytes`. If the source `repeats`, it is `pattern_bytes` of one element, however long the run.
using CopyLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& runs, Index bytes, bool repeats);
inline constexpr Index pattern_bytes = 128;

/// A `CopyLoop` for a source that does not repeat.
inline void copy_by_memcpy(std::byte* to, const std::byte* from, const CopyAxis& runs, Index bytes, bool /*repeats*/) {
  for (Index i = 0; i < runs.count; ++i)
    std::memcpy(to + i * runs.to_stride, from + i * runs.from_stride, to_size(bytes));
}

/// Makes all of some pixels, `per_turn` at a time, and needs `shuffle_turns` turns or more. Each turn reads and writes
/// a whole segment, and byte i of its output is byte `order[i]` of its input. The strides are in bytes.
using ShuffleLoop = void (*)(std::byte* to, const std::byte* from, const CopyAxis& pixels, Index per_turn,
                             const std::byte* order);
inline constexpr Index shuffle_turns = chunk / segment_bytes;

/// Copies whole chunks of bytes past the cache, to a multiple of 16. `finish_streams` must follow.
using StreamLoop = void (*)(std::byte* to, const std::byte* from, Index bytes);

/// Whether a `StreamLoop` takes these bytes, and they are enough to be mostly whole cache lines.
inline bool can_stream(const std::byte* to, Index bytes) {
  return bytes >= 6 * cache_line && (reinterpret_cast<std::uintptr_t>(to) % 16 | to_size(bytes % chunk)) == 0;
}

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/copy/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

inline CopyLoop copy_loop_on(Target target) {
  if (!is_simd(target)) return &copy_by_memcpy;
  return SimdTargets::pick<CopyLoop>(target, [](auto tag) { return copy_loop_of(tag); });
}

/// For runs of `bytes` each.
inline ShortLoop short_loop_on(Target target, Index bytes) {
  if (!is_simd(target)) return scalar_short_loop_for(bytes);
  return SimdTargets::pick<ShortLoop>(target, [bytes](auto tag) { return short_loop_of(tag, bytes); });
}

/// Null unless the target can bypass the cache.
inline StreamLoop stream_loop_on(Target target) {
  return SimdTargets::pick<StreamLoop>(target, [](auto tag) { return stream_loop_of(tag); });
}

}  // namespace qkern::inline QKERN_ISA::detail
