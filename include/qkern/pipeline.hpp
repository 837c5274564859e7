// Adds Pipeline and Plan to the kernels: chains of them that run in as few passes over memory as they can.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/kernels/debug/debug.hpp>
#include <qkern/kernels/to/to.hpp>
#include <qkern/pipeline/plan.hpp>
#include <qkern/qkern.hpp>

namespace qkern::inline QKERN_ISA {

/// A list of stages, to be planned. It copies every array that it is given.
class Pipeline {
 public:
  /// Starts from the tensor that `input` describes. A run may have other strides, but is fastest with these.
  explicit Pipeline(const TensorInfo& input)
      : input_{input.type, input.shape, memory_.own(input.quantization)}, expected_strides_(input.strides) {}

  /// Adds a stage: any kernel's descriptor, or `to()`. Nothing is checked until `plan`.
  template <class Descriptor>
  Pipeline& operator<<(const Descriptor& descriptor) {
    static_assert(
        requires { stage_for(descriptor, memory_); },
        "qkern: a Pipeline takes a kernel's descriptor, to<Type>(), or a Target");
    memory_ = memory_.extended();  // Copies of this pipeline, and its plans, share what it had so far.
    last_ = &memory_.make<detail_abi::StageLink>(&stage_for(descriptor, memory_), has_hint_, hint_, last_);
    return *this;
  }

  /// Hints a target for the stages after this, in place of the context's.
  Pipeline& operator<<(Target hint) {
    has_hint_ = true;
    hint_ = hint;
    return *this;
  }

  /// Infers each stage's output and target, and fuses them. A refusal gives the stage's position, counted from 1.
  Result<Plan> plan(const Context& context = {}, Fusion fusion = Fusion::On) const {
    detail_abi::PlanMemory memory = memory_.extended();
    detail_abi::Schedule& schedule = memory.array<detail_abi::Schedule>(1)[0];
    schedule.input = input_;
    schedule.expected_strides = expected_strides_;
    const Status status = detail_abi::make_schedule(schedule, last_, context, fusion, memory);
    if (!status.ok()) return status;
    return Plan(memory, schedule);
  }

 private:
  detail_abi::PlanMemory memory_;
  TensorInfo input_;
  Dims expected_strides_;
  const detail_abi::StageLink* last_ = nullptr;
  bool has_hint_ = false;
  Target hint_ = Target::Auto;
};

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
