// The one list of SIMD targets.
#pragma once

#include <qkern/simd/row_types.hpp>

#if defined(QKERN_NO_SIMD)
#define QKERN_SIMD_TARGETS
#elif defined(__x86_64__) && defined(__GNUC__)
#include <qkern/simd/ops/avx2.hpp>
#include <qkern/simd/ops/sse2.hpp>
#define QKERN_SIMD_TARGETS avx2::Rows, sse2::Rows
#elif defined(__ARM_NEON) && defined(__GNUC__) && !defined(__ARM_BIG_ENDIAN)
#include <qkern/simd/ops/neon.hpp>
#define QKERN_SIMD_TARGETS neon::Rows
#else
#define QKERN_SIMD_TARGETS
#endif

namespace qkern::inline QKERN_ISA::detail {

/// Targets, fastest first.
template <class... Rows>
struct TargetList {
  static constexpr bool empty = sizeof...(Rows) == 0;

  static bool supports([[maybe_unused]] Target target) { return ((target == Rows::id && Rows::is_supported()) || ...); }

  /// The first that this CPU can run, or else the reference.
  static Target fastest() {
    Target found = Target::Reference;
    static_cast<void>(((Rows::is_supported() && (found = Rows::id, true)) || ...));
    return found;
  }

  /// `pick(Rows{})` for the given target, which must be supported.
  template <class Picked, class Pick>
  static Picked pick([[maybe_unused]] Target target, [[maybe_unused]] const Pick& pick) {
    Picked picked{};
    static_cast<void>(((target == Rows::id && (picked = pick(Rows{}), true)) || ...));
    return picked;
  }
};

using SimdTargets = TargetList<QKERN_SIMD_TARGETS>;

#undef QKERN_SIMD_TARGETS

/// Must follow stores that bypass the cache, on the thread that made them.
inline void finish_streams(Target target) {
  SimdTargets::pick<void (*)()>(target, []<class Rows>(Rows) { return &Rows::finish_streams; })();
}

/// Whether a target that was selected has loops. It is a constant in a build without SIMD, which drops the drivers.
constexpr bool is_simd(Target target) { return !SimdTargets::empty && target != Target::Reference; }

}  // namespace qkern::inline QKERN_ISA::detail
