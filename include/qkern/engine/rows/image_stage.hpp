#pragma once

#include <qkern/engine/rows/stored_rows.hpp>
#include <qkern/engine/stage_bases.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The stage of an image kernel, which has an `output_info`.
template <class Descriptor>
class ImageStage : public StageOf<Descriptor> {
 public:
  using StageOf<Descriptor>::StageOf;

  [[nodiscard]] const AnyRowMaker* row_maker(const AnyRowMaker* source, const TensorInfo& in, const TensorInfo& out,
                                             Target target, PlanMemory& memory) const final {
    if (source == nullptr)
      source = &memory.make<StoredRows<>>(ImageAxes::of(in.shape), facts_for(in.type).bytes, target);
    return &rows_from(static_cast<const RowMaker&>(*source), in, out, memory);
  }

 protected:
  ~ImageStage() = default;

  [[nodiscard]] virtual const RowMaker& rows_from(const RowMaker& source, const TensorInfo& in, const TensorInfo& out,
                                                  PlanMemory& memory) const = 0;

  QKERN_COLD bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out,
                               PlanMemory& /*memory*/) const override {
    if (!yields(check, output_info(in, this->how()), in, out)) return false;
    if (!is_given(out.quantization)) out.quantization.scale = 1;  // The codes of an image mean their own values.
    return true;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
