// Hands a call to the context's back end. Without one, it costs a kernel two comparisons.
#pragma once

#include <qkern/engine/backend.hpp>
#include <qkern/engine/checks.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Why no back end runs a kernel on a block type.
inline constexpr const char* block_obstacle = "block types run on the CPU alone";

/// `check.context`, for a kernel that calls `offload`. With a back end, it selects the target to fall back to.
inline bool check_offloadable(Checks& check, const Context& context) {
  return check.context({context.target, context.allow_fallback || uses_backend(context), context.executor});
}

QKERN_COLD inline bool call_backend(Checks& check, const Context& context, const char* kernel, const void* descriptor,
                                    const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                    const Rounding& rule) {
  const Operation operation{kernel, descriptor, rule, &in.info, &out.info};
  const char* obstacle = context.backend->obstacle(operation);
  if (obstacle != nullptr && context.allow_fallback) return false;
  const Status status = obstacle != nullptr ? fallback_refused(context.target, obstacle)
                                            : context.backend->run(operation, in.data, out.data);
  if (!status.ok()) check.refuse({status.message()}, status.code());
  return true;
}

/// Returns true if the call is over, with its outcome in `check`, and false if the CPU is to run it.
template <class Descriptor>
bool offload(Checks& check, const Context& context, const Descriptor* descriptor, const Tensor<const std::byte>& in,
             const Tensor<std::byte>& out, const Rounding& rule = rounding::onnx) {
  return uses_backend(context) && call_backend(check, context, Descriptor::kernel, descriptor, in, out, rule);
}

}  // namespace qkern::inline QKERN_ISA::detail
