#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/standardize/driver.hpp>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class StandardizeStage final : public StageOf<Standardize> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_standardize(source(in), real_sink(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& /*out*/) const override {
    RealMap map = real_map_of(how(), fuser.target());
    map.of_levels =
        SimdTargets::pick<LevelMapLoop>(fuser.target(), [](auto tag) { return standardize_levels_loop_of(tag); });
    return fuser.map_reals(in, map);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    out = {DataType::Float32, in.shape};
    return check_standardize(check, how(), in.shape);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Standardize& how, PlanMemory& memory) {
  return memory.make<StandardizeStage<>>(
      memory.make<Standardize>(how.axis, memory.copy(how.mean), memory.copy(how.stddev)));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
