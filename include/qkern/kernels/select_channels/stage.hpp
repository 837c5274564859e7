#pragma once

#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/select_channels/driver.hpp>
#include <qkern/kernels/select_channels/select_channels.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

class SelectionMap final : public AxisMap {
 public:
  explicit SelectionMap(const Dims& channels) : channels_(channels) {}

  [[nodiscard]] AxisRun run_at(Index index) const override { return {1, channels_[static_cast<int>(index)]}; }

 private:
  const Dims& channels_;
};

QKERN_LAZY class SelectionRows final : public RowMaker {
 public:
  SelectionRows(const Dims& channels, const TensorInfo& in, const TensorInfo& out, Target target)
      : RowMaker(out.shape), channels_(channels), in_(one_row(in)), out_(one_row(out)), target_(target) {}

  [[nodiscard]] std::array<Index, 2> sources(Index y) const override { return {y, y}; }

  void make(Index /*y*/, const std::byte* row, const std::byte* /*same*/, std::byte* out) const override {
    const TypeFacts& type = facts_for(in_.type);
    select_channels_on(target_, {row, 0, in_, type}, {out, 0, out_, type}, channels_, nullptr);
  }

 private:
  static TensorInfo one_row(const TensorInfo& image) {
    const ImageAxes axes = ImageAxes::of(image.shape);
    return {image.type, {axes.width, axes.channels}};
  }

  const Dims& channels_;
  TensorInfo in_;
  TensorInfo out_;
  Target target_;
};

QKERN_LAZY class SelectionStage final : public ImageStage<SelectChannels> {
 public:
  using ImageStage::ImageStage;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_select_channels(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& /*out*/) const override {
    fuser.remap_axis(in.shape.rank() - 1, how().channels().rank(), SelectionMap(how().channels()));
    return true;
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    return in.shape.rank() == 3 || in.shape.rank() == 4 ? RowUse::Passes : RowUse::None;
  }

  [[nodiscard]] const RowMaker* row_maker(const TensorInfo& in, const TensorInfo& out, Target target,
                                          PlanMemory& memory) const override {
    return &memory.make<SelectionRows<>>(how().channels(), in, out, target);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const SelectChannels& how, PlanMemory& memory) {
  return memory.make<SelectionStage<>>(memory.make<SelectChannels>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
