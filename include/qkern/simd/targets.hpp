// The SIMD targets: what each is like, whether this CPU can run it, and which of them this build has.
// It includes no intrinsics. Those are in ops.hpp.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/context.hpp>
#include <qkern/core/dims.hpp>

#if defined(QKERN_HAS_GNU_EXTENSIONS) && !defined(QKERN_PORTABLE_TARGET)
#define QKERN_USES_OWN_TARGETS
#endif

#if defined(QKERN_NO_SIMD)
#define QKERN_TARGET_TAGS
#elif defined(QKERN_EMULATED_TARGET)
#define QKERN_HAS_EMULATED
#define QKERN_TARGET_TAGS emulated::Tag
#elif defined(QKERN_USES_OWN_TARGETS) && defined(__x86_64__) && defined(__SSE2__)
#define QKERN_HAS_X86
#define QKERN_TARGET_TAGS avx512::Tag, avx2::Tag, sse2::Tag
#include <qkern/simd/x86_cpu.hpp>
#elif defined(QKERN_USES_OWN_TARGETS) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define QKERN_HAS_NEON
#define QKERN_TARGET_TAGS neon::Tag
#else
#include <qkern/simd/portable_cpu.hpp>
#if defined(QKERN_XSIMD_HAS_VECTORS)
#define QKERN_HAS_PORTABLE
#define QKERN_TARGET_TAGS portable::Tag
#else
#define QKERN_TARGET_TAGS
#endif
#endif

namespace qkern::inline QKERN_ISA::detail {

/// Each target has a `Tag` in its own namespace, so passing one to a function finds that target's copy of it.
/// A tag has an `id`, the number of floats in a vector as `lanes`, and whichever of these facts differ.
struct UsualTarget {
  static constexpr int plane_width = 32;  // The bytes of each plane that `split_channels` and `merge_channels` move.
  static constexpr bool fuses_multiply_add = false;
  static constexpr bool flushes_subnormals = false;  // In the vector operators. Extreme scales then run as scalars.
  static constexpr bool loses_nan_signs = false;     // Whether arithmetic may drop the sign and payload of a NaN.
  // If so, NaN converts to 0. If not, it and all that is out of range convert to INT_MIN.
  static constexpr bool conversions_saturate = false;
  static constexpr bool streams_bypass_cache = false;
  static constexpr bool selects_bytes_fast = false;  // Whether `select_bytes` is worth using.
  static constexpr bool lookup_beats_ramp = false;   // Whether `look_up` is faster than a multiply-add.
  static constexpr bool masks_memory = false;        // Whether `load_first`, `store_first` and `move_bytes` are fast.
  // Whether `add_byte_products` and `permute_bytes` are one instruction each. Vectors then have four segments.
  static constexpr bool multiplies_bytes = false;
  static constexpr bool has_pixel_ramps = true;  // Whether a `PixelRampLoop` is worth having.
  // Whether to leave out the loops that only speed up a special case. Every x86 program compiles SSE2, and few run it.
  static constexpr bool is_compact = false;

  static bool is_supported() { return true; }
  static void finish_streams() {}
};

/// The target that lends this one the loops which are not worth compiling at its own width.
template <class Tag>
constexpr Tag lender_to(Tag tag) {
  return tag;
}

namespace emulated {
struct Tag : UsualTarget {
  static constexpr Target id = Target::Emulated;
  static constexpr int lanes = 16;
  static constexpr int plane_width = 64;
  // It claims these so that the loops which depend on them run at its width.
  static constexpr bool fuses_multiply_add = true;
  static constexpr bool streams_bypass_cache = true;
  static constexpr bool selects_bytes_fast = true;
  static constexpr bool masks_memory = true;
  static constexpr bool multiplies_bytes = true;
};
}  // namespace emulated

#if defined(QKERN_HAS_X86)
namespace sse2 {
struct Tag : UsualTarget {
  static constexpr Target id = Target::Sse2;
  static constexpr int lanes = 4;
  static constexpr bool streams_bypass_cache = true;
  static constexpr bool has_pixel_ramps = false;
  static constexpr bool is_compact = true;

  static void finish_streams() { __builtin_ia32_sfence(); }
};
}  // namespace sse2

namespace avx2 {
struct Tag : UsualTarget {
  static constexpr Target id = Target::Avx2;
  static constexpr int lanes = 8;
  static constexpr bool fuses_multiply_add = true;
  static constexpr bool streams_bypass_cache = true;
  static constexpr bool selects_bytes_fast = true;

  QKERN_INLINE static bool is_supported() { return x86_cpu().has_avx2; }
  static void finish_streams() { __builtin_ia32_sfence(); }
};
}  // namespace avx2

namespace avx512 {
struct Tag : UsualTarget {
  static constexpr Target id = Target::Avx512;
  static constexpr int lanes = 16;
  static constexpr int plane_width = 64;
  static constexpr bool fuses_multiply_add = true;
  static constexpr bool streams_bypass_cache = true;
  static constexpr bool selects_bytes_fast = true;
  static constexpr bool lookup_beats_ramp = true;
  static constexpr bool masks_memory = true;
  static constexpr bool multiplies_bytes = true;

  QKERN_INLINE static bool is_supported() { return x86_cpu().has_avx512; }
  static void finish_streams() { __builtin_ia32_sfence(); }
};

constexpr avx2::Tag lender_to(Tag) { return {}; }
}  // namespace avx512
#endif

#if defined(QKERN_HAS_NEON)
namespace neon {
/// Arm cores notice a run of whole cache lines and stream it by themselves.
struct Tag : UsualTarget {
  static constexpr Target id = Target::Neon;
  static constexpr int lanes = 4;
  static constexpr int plane_width = 16;
  static constexpr bool conversions_saturate = true;
  static constexpr bool selects_bytes_fast = true;
#if defined(__aarch64__)
  static constexpr bool fuses_multiply_add = true;
  static constexpr bool lookup_beats_ramp = true;
  static constexpr bool has_pixel_ramps = false;
#else
  static constexpr bool flushes_subnormals = true;
  static constexpr bool loses_nan_signs = true;
#endif
};
}  // namespace neon
#endif

#if defined(QKERN_HAS_PORTABLE)
namespace portable {
struct Tag : UsualTarget {
  static constexpr Target id = Target::Portable;
#if XSIMD_WITH_RVV  // There xsimd has only the CPU's own width.
  static constexpr int lanes = XSIMD_RVV_BITS / 32;
  static constexpr int plane_width = lanes > 8 ? 64 : 32;
#else  // xsimd has no shuffles within segments, which the loops would need at any other width.
  static constexpr int lanes = 4;
#endif
  static constexpr bool flushes_subnormals = XSIMD_WITH_NEON && !XSIMD_WITH_NEON64;
  static constexpr bool loses_nan_signs = true;  // RISC-V clears them, and WebAssembly leaves them free.
  static constexpr bool conversions_saturate = true;
};
}  // namespace portable
#endif

/// Targets, fastest first.
template <class... Tags>
struct TargetList {
  static constexpr bool empty = sizeof...(Tags) == 0;
  static constexpr Index most_lanes = [] {
    Index most = 8;  // Narrow targets take two quads at a time, which keeps an in-order core busy.
    ((most = Tags::lanes > most ? Tags::lanes : most), ...);
    return most;
  }();

  QKERN_INLINE static bool supports([[maybe_unused]] Target target) {
    return ((target == Tags::id && Tags::is_supported()) || ...);
  }

  /// The first that this CPU can run, or else the reference.
  QKERN_INLINE static Target fastest() {
    Target found = Target::Reference;
    static_cast<void>(((Tags::is_supported() && (found = Tags::id, true)) || ...));
    return found;
  }

  /// `pick(tag)` for the given target, which must be supported. For the reference, an empty `Picked`.
  template <class Picked, class Pick>
  QKERN_INLINE static Picked pick([[maybe_unused]] Target target, [[maybe_unused]] const Pick& pick) {
    Picked picked{};
    static_cast<void>(((target == Tags::id && (picked = pick(Tags{}), true)) || ...));
    return picked;
  }
};

using SimdTargets = TargetList<QKERN_TARGET_TAGS>;

/// A multiple of every target's `lanes` in this build.
inline constexpr Index widest_lanes = SimdTargets::most_lanes;

/// Most loops take a multiple of this many elements.
inline constexpr Index chunk = 4 * widest_lanes;

/// Whether a target that was selected has loops. It is a constant in a build without SIMD, which drops the drivers.
constexpr bool is_simd(Target target) { return !SimdTargets::empty && target != Target::Reference; }

/// Must follow stores that bypass the cache, on the thread that made them.
inline void finish_streams(Target target) {
  SimdTargets::pick<void (*)()>(target, []<class Tag>(Tag) { return &Tag::finish_streams; })();
}

}  // namespace qkern::inline QKERN_ISA::detail

#undef QKERN_USES_OWN_TARGETS
#undef QKERN_TARGET_TAGS
