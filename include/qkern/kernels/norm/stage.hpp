#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/norm/run.hpp>

namespace qkern::inline QKERN_ISA::detail {

inline const LayerNorm& keep(const LayerNorm& norm, PlanMemory& memory) {
  return memory.make<LayerNorm>(norm.axis, norm.epsilon, memory.copy(norm.gamma), memory.copy(norm.beta));
}

inline const RmsNorm& keep(const RmsNorm& norm, PlanMemory& memory) {
  return memory.make<RmsNorm>(norm.axis, norm.epsilon, memory.copy(norm.gamma));
}

inline const InstanceNorm& keep(const InstanceNorm& norm, PlanMemory& memory) {
  return memory.make<InstanceNorm>(norm.axis, norm.epsilon, memory.copy(norm.gamma), memory.copy(norm.beta));
}

inline const GroupNorm& keep(const GroupNorm& norm, PlanMemory& memory) {
  return memory.make<GroupNorm>(norm.groups, norm.axis, norm.epsilon, memory.copy(norm.gamma), memory.copy(norm.beta));
}

inline const BatchNorm& keep(const BatchNorm& norm, PlanMemory& memory) {
  return memory.make<BatchNorm>(norm.axis, norm.epsilon, memory.copy(norm.mean), memory.copy(norm.variance),
                                memory.copy(norm.gamma), memory.copy(norm.beta));
}

inline const L1Norm& keep(const L1Norm& norm, PlanMemory& memory) { return memory.make<L1Norm>(norm); }
inline const L2Norm& keep(const L2Norm& norm, PlanMemory& memory) { return memory.make<L2Norm>(norm); }

template <class Norm>
class NormStage final : public StageOf<Norm> {
 public:
  using StageOf<Norm>::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_norm(source(in), real_sink(out), this->how(), context);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    return yields_reals(check, in, out) && check.real("epsilon", this->how().epsilon, Sign::NotNegative) &&
           check_norm(check, this->how(), in.shape);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

template <IsNorm Norm>
const Stage& stage_for(const Norm& how, PlanMemory& memory) {
  return memory.make<NormStage<Norm>>(keep(how, memory));
}

#define QKERN_INSTANTIATE_NORM(Norm) \
  QKERN_INSTANTIATE(run_norm<Norm>); \
  QKERN_INSTANTIATE(stage_for<Norm>)
QKERN_INSTANTIATE_NORM(LayerNorm);
QKERN_INSTANTIATE_NORM(RmsNorm);
QKERN_INSTANTIATE_NORM(InstanceNorm);
QKERN_INSTANTIATE_NORM(GroupNorm);
QKERN_INSTANTIATE_NORM(BatchNorm);
QKERN_INSTANTIATE_NORM(L1Norm);
QKERN_INSTANTIATE_NORM(L2Norm);
#undef QKERN_INSTANTIATE_NORM

}  // namespace qkern::detail_abi::inline QKERN_HOME
