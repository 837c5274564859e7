#pragma once

#include <qkern/engine/rows/image_stage.hpp>
#include <qkern/kernels/select_channels/driver.hpp>
#include <qkern/kernels/select_channels/select_channels.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

class SelectionMap final : public AxisMap {
 public:
  explicit SelectionMap(const Dims& channels) : channels_(channels) {}

  [[nodiscard]] AxisRun run_at(Index index) const override { return {1, channels_[static_cast<int>(index)]}; }

 private:
  const Dims& channels_;
};

QKERN_LAZY class SelectedRows final : public RowMaker {
 public:
  SelectedRows(const RowMaker& source, const ImageAxes& out, DataType type, const Dims& channels)
      : RowMaker(out, source), source_(source), type_(type), channels_(channels) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    const Rows rows = source_.open(request, arena);
    return {arena.keep(Reader(*this, rows, request.row_length(), arena)), request.row_length() * pixel_bytes()};
  }

 private:
  class Reader final : public RowReader {
   public:
    Reader(const SelectedRows& maker, const Rows& source, Index width, Arena& arena)
        : source_(source),
          room_(source.rooms(arena)),
          selector_({maker.type_, {width, maker.source_.extents().channels}},
                    {maker.type_, {width, maker.extents().channels}}, facts_for(maker.type_), maker.channels_,
                    maker.target()) {}

    const std::byte* read(Index y, std::byte* room) override {
      selector_.run_row(source_.read(y, room_), room);
      return room;
    }

   private:
    Rows source_;
    std::byte* room_;
    driver::ChannelSelector<Unused...> selector_;
  };

  const RowMaker& source_;
  DataType type_;
  const Dims& channels_;
};

QKERN_LAZY class SelectionStage final : public ImageStage<SelectChannels> {
 public:
  using ImageStage::ImageStage;

  Status run(const StageInput& in, const AnyView& out, const Context& context) const override {
    return run_select_channels(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& /*out*/) const override {
    if (fuser.is_reshaped()) return false;
    fuser.remap_axis(in.shape.rank() - 1, how().channels().rank(), SelectionMap(how().channels()));
    return true;
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& in) const override {
    return in.shape.rank() == 3 || in.shape.rank() == 4 ? RowUse::Passes : RowUse::None;
  }

 private:
  [[nodiscard]] const RowMaker& rows_from(const RowMaker& source, const TensorInfo& /*in*/, const TensorInfo& out,
                                          PlanMemory& memory) const override {
    return memory.make<SelectedRows<Unused...>>(source, ImageAxes::of(out.shape), out.type, how().channels());
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const SelectChannels& how, PlanMemory& memory) {
  return memory.make<SelectionStage<>>(memory.make<SelectChannels>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
