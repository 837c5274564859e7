#pragma once

#include <qkern/kernels/crop/driver.hpp>
#include <qkern/kernels/pad/pad.hpp>

#include <array>
#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

class CropRows final : public RowMaker {
 public:
  CropRows(const Crop& crop, const TensorInfo& out)
      : RowMaker(out.shape), crop_(crop), pixel_bytes_(ImageAxes::of(out.shape).channels * facts_for(out.type).bytes) {}

  [[nodiscard]] std::array<Index, 2> sources(Index y) const override { return {crop_.y + y, crop_.y + y}; }

  void make(Index /*y*/, const std::byte* row, const std::byte* /*same*/, std::byte* out) const override {
    std::memcpy(out, row + crop_.x * pixel_bytes_, to_size(crop_.width * pixel_bytes_));
  }

 private:
  Crop crop_;
  Index pixel_bytes_;
};

QKERN_LAZY class CropStage final : public ImageStage<Crop> {
 public:
  using ImageStage::ImageStage;

  Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return run_crop<any_bits>(erase<const std::byte>(in), erase<std::byte>(out), how(), context);
  }

  QKERN_COLD bool fuse(Fuser& fuser, const TensorInfo& in, const TensorInfo& out) const override {
    return fuse_pad(fuser, as_pad(how(), in.shape), in, out);
  }

  [[nodiscard]] RowUse row_use(const TensorInfo& /*in*/) const override { return RowUse::Passes; }

  [[nodiscard]] const RowMaker* row_maker(const TensorInfo& /*in*/, const TensorInfo& out, Target /*target*/,
                                          PlanMemory& memory) const override {
    return &memory.make<CropRows>(how(), out);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY const Stage& stage_for(const Crop& how, PlanMemory& memory) {
  return memory.make<CropStage<>>(memory.make<Crop>(how));
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
