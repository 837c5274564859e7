#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/permute/driver.hpp>
#include <qkern/kernels/permute/permute.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class PermuteStage final : public StageOf<Permute> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_permute(movable(in), erase<std::byte>(out), how(), context);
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
    if (!is_blocked(in.quantization)) return true;
    // Blocked parameters are a tensor themselves, and go through the same permute.
    const auto reorder = [&](std::span<const std::byte> from, std::span<std::byte> to, DataType type) {
      // The reference moves 16-bit scales, so that a plan need not compile their transposes.
      const AnyDecoding moving{{.movers = facts_for(type).bits == 32 ? movers_for<32>() : nullptr}};
      return from.empty() ||
             check.adopt(run({{from, {type, parameter_shape(in)}}, moving}, {to, {type, parameter_shape(out)}}, {}));
    };
    const auto replace = [&](auto& values, DataType type) {
      const auto from = view(values, {});
      const auto moved = memory.copy(values);
      values = moved;
      return reorder(from.buffer(), view(moved, {}).buffer(), type);
    };
    Quantization& q = out.quantization;
    return replace(q.scales, DataType::Float32) && replace(q.scale_bits, q.scale_type) &&
           replace(q.zero_points, DataType::Signed32);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Permute& how, PlanMemory& memory) {
  return memory.make<PermuteStage<>>(memory.make<Permute>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
