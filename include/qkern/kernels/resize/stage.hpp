#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/resize/driver.hpp>
#include <qkern/kernels/resize/resize.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class ResizeRows : public RowMaker {
 public:
  ResizeRows(const TensorInfo& in, const Resize& resize, Target target, PlanMemory& memory)
      : RowMaker(output_info(in, resize)->shape),
        resizer_(ImageAxes::of(in.shape), facts_for(in.type), resize, target),
        table_(memory.array<std::byte>(resizer_.table_bytes()).data()) {
    resizer_.fill_table(table_);
  }

  [[nodiscard]] std::array<Index, 2> sources(Index y) const final { return resizer_.sources(y); }

  void make(Index y, const std::byte* upper, const std::byte* lower, std::byte* out) const final {
    resizer_.produce(y, upper, lower, table_, out);
  }

 private:
  Resizer<Unused...> resizer_;
  std::byte* table_;
};

QKERN_LAZY class ResizeStage final : public ImageStage<Resize> {
 public:
  using ImageStage::ImageStage;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_resize(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Makes; }

  [[nodiscard]] const RowMaker* row_maker(const TensorInfo& in, const TensorInfo& /*out*/, Target target,
                                          PlanMemory& memory) const override {
    return &memory.make<ResizeRows<>>(in, how(), target, memory);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Resize& how, PlanMemory& memory) {
  return memory.make<ResizeStage<>>(memory.make<Resize>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
