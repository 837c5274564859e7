#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/reshape/driver.hpp>
#include <qkern/kernels/reshape/reshape.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class ReshapeStage final : public StageOf<Reshape> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_reshape(movable(in), erase<std::byte>(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& /*in*/, const TensorInfo& out) const override {
    return fuser.reshape(out.shape);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    const Result<TensorInfo> info = output_info(in, how());
    if (info.ok()) out = *info;
    return check.adopt(info.status());
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Reshape& how, PlanMemory& memory) {
  return memory.make<ReshapeStage<>>(memory.make<Reshape>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
