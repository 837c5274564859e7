#pragma once

#include <qkern/pipeline/stage_kinds.hpp>

#include <type_traits>
#include <variant>

namespace qkern::inline QKERN_ISA::detail {

/// The descriptors that the planner looks into. Any other stage runs by itself.
using Fusible =
    std::variant<std::monostate, Standardize, To, Pad, Permute, Crop, SelectChannels, YuvToRgb, Resize, Letterbox>;

/// A descriptor with its own copies of its arrays. A program compiles only the kernels of the stages that it adds.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual Fusible fusible() const = 0;
  /// What the stage makes of a valid `in`. New parameter arrays go into `arrays`.
  [[nodiscard]] virtual Result<TensorInfo> infer(const TensorInfo& in, Arrays& arrays) const = 0;
  /// The stage as a back end sees it. It borrows this object and both arguments.
  [[nodiscard]] virtual Operation operation(const TensorInfo& in, const TensorInfo& out) const = 0;
  [[nodiscard]] virtual Status run(const AnyConstView& in, const AnyView& out, const Context& context) const = 0;
};

template <class Descriptor>
class StageOf final : public Stage {
 public:
  explicit StageOf(const Descriptor& descriptor) : descriptor_(descriptor) { own_arrays(descriptor_, arrays_); }

  [[nodiscard]] const char* name() const override { return Kind::name; }

  [[nodiscard]] Fusible fusible() const override {
    if constexpr (std::is_constructible_v<Fusible, std::in_place_type_t<Descriptor>, Descriptor>) return descriptor_;
    return {};
  }

  [[nodiscard]] Result<TensorInfo> infer(const TensorInfo& in, Arrays& arrays) const override {
    Checks check(Kind::name);
    TensorInfo out{in.type, in.shape, in.quantization};
    if (!Kind::infer(check, descriptor_, in, out, arrays) || !check.description("out", out)) return check.status();
    return out;
  }

  [[nodiscard]] Operation operation(const TensorInfo& in, const TensorInfo& out) const override {
    return operation_of(descriptor_, in, out);
  }

  [[nodiscard]] Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return Kind::run(in, out, descriptor_, context);
  }

 private:
  using Kind = StageKind<Descriptor>;

  Descriptor descriptor_;
  Arrays arrays_;
};

}  // namespace qkern::inline QKERN_ISA::detail
