#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/lrn/driver.hpp>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class LocalResponseStage final : public StageOf<LocalResponseNorm> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_local_response_norm(source(in), real_sink(out), how(), context);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    return yields_reals(check, in, out) && check_local_response_norm(check, how(), in.shape);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const LocalResponseNorm& how, PlanMemory& memory) {
  return memory.make<LocalResponseStage<>>(memory.make<LocalResponseNorm>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
