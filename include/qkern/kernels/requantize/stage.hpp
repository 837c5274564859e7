#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/requantize/driver.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_COLD inline bool check_stage_conversion(Checks& check, const TensorInfo& in, const TensorInfo& out) {
  return check.description("out", out) && check.decodable("in", in, facts_for(in.type)) &&
         check.encodable(out, facts_for(out.type));
}

QKERN_COLD inline bool check_stage_rescaling(Checks& check, const Requantize& how, Rescaling rule, const TensorInfo& in,
                                             const TensorInfo& out) {
  const Tensor<std::byte> described{nullptr, 0, out, facts_for(out.type)};
  return check_integer_type(check, "in", facts_for(in.type)) && check_integer_type(check, "out", described.type) &&
         check_requantize(check, how, rule, described) && (!uses_scales(how) || check_stage_conversion(check, in, out));
}

inline const Requantize& keep(const Requantize& how, PlanMemory& memory) {
  return memory.make<Requantize>(how.ratio, how.axis, memory.copy(how.multipliers), memory.copy(how.shifts),
                                 memory.copy(how.bias), how.clamp);
}

/// By itself it keeps the type and the parameters. `to()` takes a `Requantize` too, for another type.
QKERN_LAZY class RequantizeStage final : public StageOf<Requantize> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_requantize(movable(in), erase<std::byte>(out), &how(), rounding::tflite_reference.rescaling, context);
  }

  [[nodiscard]] Operation operation(const TensorInfo& in, const TensorInfo& out) const override {
    return {Requantize::kernel, &how(), rounding::tflite_reference, &in, &out};
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    return check_stage_rescaling(check, how(), rounding::tflite_reference.rescaling, in, out);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Requantize& how, PlanMemory& memory) {
  return memory.make<RequantizeStage<>>(keep(how, memory));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
