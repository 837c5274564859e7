// What the stages of most kernels have in common.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/engine/stage.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// A stage that is named after its descriptor's `kernel`. The descriptor must last as long as the stage.
template <class Descriptor>
class StageOf : public Stage {
 public:
  explicit StageOf(const Descriptor& descriptor) : how_(descriptor) {}

  [[nodiscard]] const char* name() const override { return Descriptor::kernel; }

  [[nodiscard]] QKERN_COLD Result<TensorInfo> infer(const TensorInfo& in, PlanMemory& memory) const final {
    Checks check(name());
    TensorInfo out{in.type, in.shape, in.quantization};
    if (!infer_output(check, in, out, memory) || !check.description("out", out)) return check.status();
    return out;
  }

  [[nodiscard]] Operation operation(const TensorInfo& in, const TensorInfo& out) const override {
    return {Descriptor::kernel, &how_, rounding::onnx, &in, &out};
  }

 protected:
  ~StageOf() = default;

  [[nodiscard]] const Descriptor& how() const { return how_; }

  /// Checks the descriptor against `in`, and changes `out`, which starts as a dense copy of `in`.
  virtual bool infer_output(Checks& check, const TensorInfo& in, TensorInfo& out, PlanMemory& memory) const = 0;

 private:
  const Descriptor& how_;
};

/// For the `infer_output` of a stage that reads what codes mean, and yields f32.
QKERN_COLD inline bool yields_reals(Checks& check, const TensorInfo& in, TensorInfo& out) {
  out = {DataType::Float32, in.shape};
  return check.decodable("in", in, facts_for(in.type));
}

/// The output of such a stage, which compiles no other encoder.
QKERN_LAZY Sink real_sink(const AnyView& out) {
  return sink(out, rounding::onnx, encoding_for<DataType::Float32, Scale::Applied>());
}

/// The most elements that a stage may add along an axis.
inline constexpr Index most_growth = Index{1} << 24;

/// For the `infer_output` of a stage whose kernel has an `output_info`.
QKERN_COLD inline bool yields(Checks& check, const Result<TensorInfo>& info, const TensorInfo& in, TensorInfo& out) {
  if (!info.ok()) return check.adopt(info.status());
  out = *info;
  for (int axis = 0; axis < in.shape.rank() && in.shape.rank() == out.shape.rank(); ++axis) {
    if (out.shape[axis] - in.shape[axis] > most_growth) {
      return check.refuse({"a stage can lengthen an axis by up to ", most_growth, " elements, but axis ", axis,
                           " would go from ", in.shape[axis], " to ", out.shape[axis]});
    }
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
