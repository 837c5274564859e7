#pragma once

#include <qkern/core/context.hpp>
#include <qkern/core/message.hpp>
#include <qkern/simd/targets.hpp>

namespace qkern::inline QKERN_ISA {

/// Whether this build and this CPU can run the target. False for `OpenCl`, which only a context's back end can run.
inline bool is_available(Target target) noexcept {
  return target == Target::Auto || target == Target::Reference || detail::SimdTargets::supports(target);
}

}  // namespace qkern::inline QKERN_ISA

namespace qkern::inline QKERN_ISA::detail {

constexpr bool uses_backend(const Context& context) {
  return context.target == Target::OpenCl && context.backend != nullptr;
}

/// Why a kernel that has only CPU code cannot run on a target that is not available.
constexpr const char* why_unavailable(const Context& context) {
  if (context.target != Target::OpenCl) return "it is not available in this build or on this CPU";
  return context.backend == nullptr ? "the context has no back end" : "it does not have this kernel";
}

QKERN_COLD inline Status fallback_refused(Target target, const char* reason) {
  return Message()
      .append({"context: target ", name(target), " cannot run this, and falling back is not allowed: ", reason})
      .status(StatusCode::Unavailable);
}

/// The target of a kernel that has only CPU code.
inline Result<Target> cpu_target(const Context& context) {
  if (is_available(context.target)) {
    if (context.target != Target::Auto) return context.target;
  } else if (!context.allow_fallback) {
    return fallback_refused(context.target, why_unavailable(context));
  }
  return SimdTargets::fastest();
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// The target that kernels run on when given this context: never `Auto`. What a back end lacks still falls back.
inline Result<Target> selected_target(const Context& context = {}) noexcept {
  if (detail::uses_backend(context)) return Target::OpenCl;
  return detail::cpu_target(context);
}

}  // namespace qkern::inline QKERN_ISA
