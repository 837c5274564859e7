#pragma once

#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/debug/driver.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class DebugStage final : public StageOf<Debug> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    const Status printed = run_debug(source(in), how());
    if (printed.ok()) copy_tensor(movable(in), erase<std::byte>(out), context.target, context.executor);
    return printed;
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& /*in*/, TensorInfo& /*out*/,
                               PlanMemory& /*memory*/) const override {
    return check_debug(check, how());
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Debug& how, PlanMemory& memory) {
  const std::span<const char> name = memory.copy(std::string_view(how.name));
  return memory.make<DebugStage<>>(
      memory.make<Debug>(std::string_view(name.data(), name.size()), how.guid, how.slot, how.digits, how.stream));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
