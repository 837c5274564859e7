#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/permute/driver.hpp>
#include <qkern/kernels/permute/permute.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class PermuteStage final : public StageOf<Permute> {
 public:
  using StageOf::StageOf;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_permute<any_bits>(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& /*out*/) const override {
    Checks check(name());
    Dims order;
    check_permute(check, how(), in.shape, order);
    return fuser.reorder_axes(order);
  }

 private:
  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& memory) const override {
    const Result<TensorInfo> info = output_info(in, how());
    if (!info.ok()) return check.adopt(info.status());
    out = *info;
    // Blocked parameters are a tensor themselves, and go through the same permute.
    const auto reorder = [&](auto& values, DataType type) {
      if (values.empty() || !is_blocked(in.quantization)) return true;
      const auto moved = memory.copy(values);
      const AnyConstView from = view(values, {type, parameter_shape(in)});
      values = moved;
      return check.adopt(run(from, view(moved, {type, parameter_shape(out)}), {}));
    };
    Quantization& q = out.quantization;
    return reorder(q.scales, DataType::Float32) && reorder(q.scale_bits, q.scale_type) &&
           reorder(q.zero_points, DataType::Signed32);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Permute& how, PlanMemory& memory) {
  return memory.make<PermuteStage<>>(memory.make<Permute>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
