// Checks a list of stages, and groups them into passes.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/pipeline/fused_pass.hpp>
#include <qkern/pipeline/segment.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace qkern {

/// Whether planning may join stages. The bytes are the same either way.
enum class Fusion : std::uint8_t {
  On,   ///< Neighbouring stages share a pass over memory where they can.
  Off,  ///< Each stage runs its own kernel.
};

/// What planning decided for a stage.
struct PlannedStage {
  const char* name = "";             ///< Its kernel, or "to".
  TensorInfo output{};               ///< What it yields. The plan owns the arrays.
  Target hint = Target::Auto;        ///< The target that was asked for.
  Target target = Target::Auto;      ///< The target that runs it.
  const char* fallback_reason = "";  ///< Why that is not the hinted one, or "".
  int pass = 0;                      ///< Stages with the same number are fused.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

struct HintedStage {
  std::shared_ptr<const Stage> stage;
  std::optional<Target> hint;  // With none, the context's holds.
};

/// One trip through host memory: the stages from `first` to `last`.
struct Pass {
  std::size_t first = 0;
  std::size_t last = 0;
  std::optional<FusedPass> fused{};  // With neither this nor a segment, the one stage runs its own kernel.
  std::shared_ptr<const detail_backend::Segment> segment{};
  int tasks = 1;
};

/// All that a plan holds. It never changes once it is made.
struct Schedule {
  Arrays arrays;
  TensorInfo input;
  std::vector<HintedStage> stages;
  std::vector<PlannedStage> planned;
  std::vector<Pass> passes;
  Executor* executor = nullptr;
  // The workspace holds two buffers that the passes' results alternate between, and then the rows of the chains.
  std::array<Index, 2> buffer_bytes{};
  Index chain_bytes = 0;

  [[nodiscard]] const TensorInfo& input_of(std::size_t stage) const {
    return stage == 0 ? input : planned[stage - 1].output;
  }

  [[nodiscard]] Operation operation(std::size_t stage) const {
    return stages[stage].stage->operation(input_of(stage), planned[stage].output);
  }
};

/// Fills in a stage's target, and its reason for falling back.
inline Status select_target(PlannedStage& stage, const Operation& operation, const Context& context) {
  const Context hinted{stage.hint, true, nullptr, context.backend};
  const char* obstacle = uses_backend(hinted)       ? context.backend->obstacle(operation)
                         : is_available(stage.hint) ? nullptr
                                                    : why_unavailable(hinted);
  if (obstacle != nullptr && !context.allow_fallback) {
    const Status refusal = fallback_refused(stage.hint, obstacle);
    return Message().append({stage.name, ": ", refusal.message()}).status(refusal.code());
  }
  stage.target = *selected_target(obstacle == nullptr ? hinted : Context{});
  if (obstacle != nullptr) stage.fallback_reason = obstacle;
  return {};
}

/// Names a stage, counted from 1, in its refusal.
inline Status refusal_at(std::size_t index, const Status& refusal) {
  return Message().append({"stage ", index + 1, ", ", refusal.message()}).status(refusal.code());
}

/// Fills in `planned`.
inline Status infer_stages(Schedule& schedule, const Context& context) {
  Checks check("plan");
  if (!check.description("input", schedule.input)) return check.status();
  if (schedule.stages.empty() && !check_offloadable(check, context)) return check.status();
  for (const auto& [stage, streamed] : schedule.stages) {
    const std::size_t index = schedule.planned.size();
    const Result<TensorInfo> output = stage->infer(schedule.input_of(index), schedule.arrays);
    if (!output.ok()) return refusal_at(index, output.status());
    schedule.planned.push_back({stage->name(), *output, streamed.value_or(context.target)});
    const Status status = select_target(schedule.planned.back(), schedule.operation(index), context);
    if (!status.ok()) return refusal_at(index, status);
  }
  return {};
}

class Fuser {
 public:
  Fuser(const Schedule& schedule, std::size_t first)
      : schedule_(schedule),
        first_(first),
        end_(first),
        pass_(schedule.input_of(first), schedule.planned[first].target) {}

  /// The longest pass that starts at the first stage.
  Pass fuse() && {
    for (const std::size_t chain_end = end_of_chain(); end_ < chain_end; ++end_) {
      visit(end_, [&]<class D>(const D& how, const auto&... infos) {
        if constexpr (is_camera<D>) pass_.add_to_chain(how, infos...);
        return true;
      });
    }
    const auto add = [&](const auto& how, const auto&... infos) {
      if constexpr (requires { pass_.add(how, infos...); }) return pass_.add(how, infos...);
      return false;
    };
    while (can_join(end_) && visit(end_, add)) ++end_;
    if (end_ - first_ < 2) return {first_, first_};
    pass_.finish(schedule_.planned[end_ - 1].output);
    return {first_, end_ - 1, std::move(pass_)};
  }

 private:
  /// These compute new pixels from several rows. The other two camera stages could also be addressing.
  template <class D>
  static constexpr bool makes_rows =
      std::is_same_v<D, YuvToRgb> || std::is_same_v<D, Resize> || std::is_same_v<D, Letterbox>;
  template <class D>
  static constexpr bool is_camera = makes_rows<D> || std::is_same_v<D, Crop> || std::is_same_v<D, SelectChannels>;

  template <class Visit>
  bool visit(std::size_t index, const Visit& visitor) const {
    return std::visit(
        [&](const auto& how) { return visitor(how, schedule_.input_of(index), schedule_.planned[index].output); },
        schedule_.stages[index].stage->fusible());
  }

  [[nodiscard]] bool can_join(std::size_t index) const {
    const auto is_simple = [](const TensorInfo& info) {
      return info.element_count() > 0 && !facts_for(info.type).is_packed() && !is_blocked(info.quantization);
    };
    return index < schedule_.planned.size() && schedule_.planned[index].target == pass_.target() &&
           is_simple(schedule_.input_of(index)) && is_simple(schedule_.planned[index].output);
  }

  /// The chain takes the leading camera stages, up to the last that makes rows.
  [[nodiscard]] std::size_t end_of_chain() const {
    std::size_t end = first_;
    bool goes_on = true;
    for (std::size_t i = first_; goes_on && i < first_ + RowChain::most_links && can_join(i); ++i) {
      goes_on = visit(i, [&]<class D>(const D&, const TensorInfo& in, const TensorInfo& out) {
        const bool is_image = makes_rows<D> || in.shape.rank() == 3 || in.shape.rank() == 4;
        if (!is_camera<D> || !is_image || !RowChain::can_hold(in) || !RowChain::can_hold(out)) return false;
        if (makes_rows<D>) end = i + 1;
        return !std::is_same_v<D, Letterbox>;  // A letterbox ends in a pad.
      });
    }
    return end;
  }

  const Schedule& schedule_;
  std::size_t first_;
  std::size_t end_;
  FusedPass pass_;
};

/// Extends a pass of one stage over its neighbours on the back end, and has that prepare them.
inline Status prepare_segment(Pass& pass, const Schedule& schedule, const Backend& backend, Fusion fusion) {
  const auto segment = std::make_shared<detail_backend::Segment>();
  segment->fuses = fusion == Fusion::On;
  for (std::size_t i = pass.first; i < schedule.planned.size() && schedule.planned[i].target == Target::OpenCl; ++i) {
    segment->operations.push_back(schedule.operation(i));
    pass.last = i;
  }
  pass.segment = segment;
  return backend.prepare(*segment);
}

/// Numbers the stages of a pass. Each kernel of a segment has its own number.
inline void number_stages(Schedule& schedule, const Pass& pass) {
  std::size_t stage = pass.first;
  int number = stage == 0 ? 0 : schedule.planned[stage - 1].pass;
  for (const std::size_t length : pass.segment ? pass.segment->pass_lengths : std::vector{pass.last + 1 - pass.first}) {
    ++number;
    for (std::size_t i = 0; i < length; ++i) schedule.planned[stage++].pass = number;
  }
}

/// Fills in `passes`, and sizes the workspace.
inline Status group_stages(Schedule& schedule, const Backend* backend, Fusion fusion) {
  for (std::size_t first = 0; first < schedule.stages.size(); first = schedule.passes.back().last + 1) {
    const std::size_t number = schedule.passes.size();
    Pass& pass = schedule.passes.emplace_back(Pass{first, first});
    if (schedule.planned[first].target == Target::OpenCl) {
      const Status status = prepare_segment(pass, schedule, *backend, fusion);
      if (!status.ok()) return refusal_at(first, status);
    } else if (fusion == Fusion::On) {
      pass = Fuser(schedule, first).fuse();
    }
    number_stages(schedule, pass);

    const TensorInfo& output = schedule.planned[pass.last].output;
    if (pass.last + 1 < schedule.stages.size()) {
      Index& buffer = schedule.buffer_bytes[number % 2];
      buffer = std::max(buffer, aligned_size(bytes_for(output.element_count(), facts_for(output.type))));
    }
    if (pass.fused) {
      pass.tasks = task_count(schedule.executor, output.element_count(), output.element_count());
      schedule.chain_bytes = std::max(schedule.chain_bytes, pass.tasks * pass.fused->chain().workspace_bytes());
    }
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail
