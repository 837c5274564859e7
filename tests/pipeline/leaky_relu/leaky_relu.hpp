// A fused kernel that the library knows nothing of. docs/architecture.md walks through it.
#pragma once

#include <qkern/engine/map_reals.hpp>
#include <qkern/engine/stage_bases.hpp>

#define QKERN_LOOPS "pipeline/leaky_relu/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace leaky {

using namespace qkern;
using namespace qkern::detail;

/// `x < 0 ? x * slope[c] : x`, where c is the index along `axis`.
struct LeakyRelu {
  static constexpr const char* kernel = "leaky_relu";

  int axis = -1;
  Values<float> slopes{};  ///< One per channel, one for all, or none, which means 0.
};

inline float leaked(float x, float slope, float /*unused*/) { return x < 0 ? rounded_product(x, slope) : x; }

inline RealMap real_map_of(const LeakyRelu& how, Target target) {
  const auto loops = SimdTargets::pick<LoopPair<RealMapLoop>>(target, [](auto tag) { return leaky_relu_loops(tag); });
  return {&leaked, loops.uniform, loops.varying, how.axis, {how.slopes, 0}, {{}, 0}};
}

class LeakyReluStage final : public StageOf<LeakyRelu> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    map_reals(source(in), real_sink(out), real_map_of(how(), context.target), context.target, context.executor);
    return {};
  }

  bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& /*out*/) const override {
    return fuser.map_reals(in, real_map_of(how(), fuser.target()));
  }

 private:
  bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out, PlanMemory& /*memory*/) const override {
    return yields_reals(check, in, out) && check_per_channel(check, "slopes", how().slopes, how().axis, in.shape);
  }
};

inline const Stage& stage_for(const LeakyRelu& how, PlanMemory& memory) {
  return memory.make<LeakyReluStage>(memory.make<LeakyRelu>(how.axis, memory.copy(how.slopes)));
}

}  // namespace leaky
