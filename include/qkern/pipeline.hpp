// Adds Pipeline and Plan to the kernels: chains of them that run in as few passes over memory as they can.
#pragma once

#include <qkern/pipeline/plan.hpp>

#include <limits>
#include <memory>
#include <optional>
#include <utility>

namespace qkern::inline QKERN_ISA {

/// A list of stages, to be planned. It copies every array that it is given.
class Pipeline {
 public:
  /// Starts from the tensor that `input` describes. Its strides do not matter.
  explicit Pipeline(const TensorInfo& input) {
    draft_.input = {input.type, input.shape, input.quantization};
    draft_.arrays.own(draft_.input.quantization);
  }

  /// Adds a stage: any kernel's descriptor, or `to()`. Nothing is checked until `plan`.
  template <class Descriptor>
  Pipeline& operator<<(const Descriptor& descriptor) {
    static_assert(
        requires { detail::StageKind<Descriptor>::name; },
        "qkern: a Pipeline takes a kernel's descriptor, to<Type>(), or a Target");
    draft_.stages.push_back({std::make_shared<detail::StageOf<Descriptor>>(descriptor), hint_});
    return *this;
  }

  /// Hints a target for the stages after this, in place of the context's.
  Pipeline& operator<<(Target hint) {
    hint_ = hint;
    return *this;
  }

  /// Infers each stage's output and target, and fuses them. A refusal gives the stage's position, counted from 1.
  Result<Plan> plan(const Context& context = {}, Fusion fusion = Fusion::On) const {
    const detail::DefaultFloatMode mode;
    auto schedule = std::make_shared<detail::Schedule>(draft_);
    schedule->executor = context.executor;
    if (const Status status = infer_stages(*schedule, context); !status.ok()) return status;
    if (const Status status = group_stages(*schedule, context.backend, fusion); !status.ok()) return status;
    constexpr Index most = std::numeric_limits<std::ptrdiff_t>::max() / 4;
    if (std::max({schedule->buffer_bytes[0], schedule->buffer_bytes[1], schedule->chain_bytes}) > most) {
      return Status(StatusCode::InvalidArgument, "plan: the size of the workspace overflows");
    }
    return Plan(std::move(schedule));
  }

 private:
  detail::Schedule draft_;
  std::optional<Target> hint_;
};

}  // namespace qkern::inline QKERN_ISA
