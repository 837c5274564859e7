// What the loops of all kernels share with their drivers. No vector crosses that boundary.
//
// A loop runs over dense memory. Unless it says otherwise, its length is a multiple of `chunk`: a driver runs what is
// left over through a copy on the stack, so tails get the same maths and nothing is read past an end.
#pragma once

#include <qkern/simd/targets.hpp>

#include <cstdint>

namespace qkern::detail_abi {

/// Where a loop's data lies. In memory, a loop reads ahead, or streams: `finish_streams` must then follow.
enum class Traffic : std::uint8_t {
  Cached,
  Memory,     // Its f32 side is in memory.
  AllMemory,  // So are its codes, which a `Writer` then streams.
};

}  // namespace qkern::detail_abi

// A test build lowers this, so that small tensors take the paths of those in memory.
#if !defined(QKERN_MOST_CACHE_BYTES)
#define QKERN_MOST_CACHE_BYTES 0x200'0000  // 32 MiB.
#endif

namespace qkern::inline QKERN_ISA::detail {

inline constexpr Index cache_line = 64;

/// How much cache one core can count on. A server's may be far larger, but so many cores share it that more is no use.
QKERN_NOINLINE inline Index cache_bytes() {
  constexpr Index most = QKERN_MOST_CACHE_BYTES;
#if defined(QKERN_HAS_X86)
  if (const Index bytes = x86_cpu().cache_bytes; bytes > 0) return lesser(bytes, most);
#endif
  return most;
}

/// Shuffles work within each 16 bytes of a vector.
inline constexpr Index segment_bytes = 16;

/// A loop in two forms, which differ in how they read their parameter arrays.
template <class Loop>
struct LoopPair {
  Loop uniform = nullptr;  // One value serves the whole loop.
  Loop varying = nullptr;  // One value per element.

  [[nodiscard]] constexpr Loop pick(bool is_varying) const { return is_varying ? varying : uniform; }
};

/// `count` stretches of `length` elements, end to end. A loop *along* groups takes each run for part of one group, and
/// has one total or constant per run. A loop *across* groups has one per element of a run, for all the runs.
struct Runs {
  Index count;
  Index length;

  [[nodiscard]] constexpr Index size() const { return count * length; }
};

}  // namespace qkern::inline QKERN_ISA::detail
