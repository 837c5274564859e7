// Lets one plan's stages be added to another pipeline, so that a part or a variant of it can be timed.
#pragma once

#include <qkern/pipeline.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <variant>

namespace qkern::inline QKERN_ISA::detail {

struct BorrowedStage {
  std::shared_ptr<const Stage> stage;
};

template <>
struct StageKind<BorrowedStage> {
  static constexpr const char* name = "borrowed";
};

/// The planner sees the stage itself, so it fuses and offloads it as before.
template <>
class StageOf<BorrowedStage> final : public Stage {
 public:
  explicit StageOf(BorrowedStage borrowed) : stage_(std::move(borrowed.stage)) {}

  [[nodiscard]] const char* name() const override { return stage_->name(); }
  [[nodiscard]] Fusible fusible() const override { return stage_->fusible(); }
  [[nodiscard]] Result<TensorInfo> infer(const TensorInfo& in, Arrays& arrays) const override {
    return stage_->infer(in, arrays);
  }
  [[nodiscard]] Operation operation(const TensorInfo& in, const TensorInfo& out) const override {
    return stage_->operation(in, out);
  }
  [[nodiscard]] Status run(const AnyConstView& in, const AnyView& out, const Context& context) const override {
    return stage_->run(in, out, context);
  }

 private:
  std::shared_ptr<const Stage> stage_;
};

/// Adds the stages of `plan` from `first` up to `end`, with their hints.
inline void borrow_stages(Pipeline& pipeline, const Plan& plan, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; ++i) {
    const auto& [stage, hint] = PlanAccess::schedule_of(plan).stages[i];
    if (hint) pipeline << *hint;
    pipeline << BorrowedStage{stage};
  }
}

/// Whether the last stage is a `to` that does nothing but convert.
inline bool ends_by_converting(const Plan& plan) {
  if (plan.stages().empty()) return false;
  const Fusible last = PlanAccess::schedule_of(plan).stages.back().stage->fusible();
  const To* to = std::get_if<To>(&last);
  return to != nullptr && !to->in_integers;
}

}  // namespace qkern::inline QKERN_ISA::detail
