#pragma once

#include <qkern/core/context.hpp>
#include <qkern/core/message.hpp>
#include <qkern/simd/targets.hpp>

namespace qkern::inline QKERN_ISA {

/// Whether this build and this CPU can run the target.
inline bool is_available(Target target) noexcept {
  return target == Target::Auto || target == Target::Reference || detail::SimdTargets::supports(target);
}

/// The target that kernels run on when given this context: never `Auto`.
inline Result<Target> selected_target(const Context& context = {}) noexcept {
  if (is_available(context.target)) {
    if (context.target != Target::Auto) return context.target;
  } else if (!context.allow_fallback) {
    return detail::Message()
        .append({"context: target ", name(context.target),
                 " is not available in this build or on this CPU, and falling back is not allowed"})
        .status(StatusCode::Unavailable);
  }
  return detail::SimdTargets::fastest();
}

}  // namespace qkern::inline QKERN_ISA
