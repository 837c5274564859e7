#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/abi.hpp>
#include <qkern/core/executor.hpp>

#include <array>
#include <cstdint>

namespace qkern {

/// The code that runs a kernel.
enum class Target : std::uint8_t {
  Auto,       ///< The fastest that this build and this CPU offer.
  Reference,  ///< Plain scalar loops. Always available.
  Sse2,       ///< Any x86-64 CPU.
  Avx2,       ///< x86-64 with AVX2, FMA and F16C. Needs no compiler flag.
  Neon,       ///< AArch64, or Armv7 built with Neon.
  OpenCl,     ///< The device of the context's back end. `Auto` never picks it.
  Avx512,     ///< x86-64 with the AVX-512 of Ice Lake and Zen 4. Needs no compiler flag.
  Portable,   ///< xsimd's vectors, where no other target applies. `QKERN_PORTABLE_TARGET` builds it in their place.
  Emulated,   ///< Wide vectors in plain C++, for testing. `QKERN_EMULATED_TARGET` builds it in place of the others.
};

class Backend;

/// Hints on where to run a kernel.
struct Context {
  Target target = Target::Auto;      ///< The target to use.
  bool allow_fallback = true;        ///< If `target` cannot run a kernel: use `Auto` when true, and refuse when false.
  Executor* executor = nullptr;      ///< Borrowed threads, for work that is big enough. The bytes stay the same.
  const Backend* backend = nullptr;  ///< A borrowed `opencl::Device`, which `Target::OpenCl` needs.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA {

/// Every target but `Auto`, whether it is available here or not.
inline constexpr std::array all_targets = {Target::Reference, Target::Sse2,     Target::Avx2,   Target::Avx512,
                                           Target::Neon,      Target::Portable, Target::OpenCl, Target::Emulated};

/// The target's name in lower case, such as "avx2".
constexpr const char* name(Target target) noexcept {
  switch (target) {
    case Target::Auto: return "auto";
    case Target::Reference: return "reference";
    case Target::Sse2: return "sse2";
    case Target::Avx2: return "avx2";
    case Target::Avx512: return "avx512";
    case Target::Neon: return "neon";
    case Target::OpenCl: return "opencl";
    case Target::Portable: return "portable";
    case Target::Emulated: return "emulated";
  }
  return "unknown";
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
