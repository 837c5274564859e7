// Checks a list of stages, and cuts it into passes. It knows them only through engine/stage.hpp.
#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/pipeline/fusion.hpp>
#include <qkern/pipeline/schedule.hpp>

#include <cstddef>
#include <limits>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline Operation operation_at(const Schedule& schedule, std::size_t i) {
  return schedule.stages[i]->stage->operation(schedule.input_of(i), schedule.planned[i].output);
}

/// Why the context's target cannot do an operation, or null if it can.
QKERN_COLD inline const char* obstacle_to(const Operation& operation, const Context& context) {
  if (!uses_backend(context)) return is_available(context.target) ? nullptr : why_unavailable(context);
  if (facts_for(operation.in->type).is_block() || facts_for(operation.out->type).is_block()) return block_obstacle;
  return context.backend->obstacle(operation);
}

/// Fills in a stage's target, and its reason for falling back.
QKERN_COLD inline Status select_target(PlannedStage& stage, const Operation& operation, const Context& context) {
  const Context hinted{stage.hint, true, nullptr, context.backend};
  const char* obstacle = obstacle_to(operation, hinted);
  if (obstacle != nullptr && !context.allow_fallback) {
    const Status refusal = fallback_refused(stage.hint, obstacle);
    return Message().append({stage.name, ": ", refusal.message()}).status(refusal.code());
  }
  stage.target = *selected_target(obstacle == nullptr ? hinted : Context{});
  if (obstacle != nullptr) stage.fallback_reason = obstacle;
  return {};
}

/// Names a stage, counted from 1, in its refusal.
QKERN_COLD inline Status refusal_at(std::size_t index, const Status& refusal) {
  return Message().append({"stage ", index + 1, ", ", refusal.message()}).status(refusal.code());
}

/// Notes what a stage needs of each run.
QKERN_COLD inline bool note_needs(Checks& check, Schedule& schedule, std::size_t i) {
  const Needs needs = schedule.stages[i]->stage->needs(schedule.input_of(i));
  if (needs == Needs::Frame && i > 0) {
    return check.refuse(
        {"in: shape ", schedule.input_of(i).shape, " stands for a YuvFrame, which only the first stage can read"});
  }
  if (needs == Needs::Places && schedule.takes_places) return check.refuse({"an earlier stage takes the run's places"});
  schedule.takes_frame = schedule.takes_frame || needs == Needs::Frame;
  schedule.takes_places = schedule.takes_places || needs == Needs::Places;
  return true;
}

/// Fills in `planned`.
QKERN_COLD inline Status infer_stages(Schedule& schedule, const Context& context, PlanMemory& memory) {
  Checks check("plan", schedule.stages.empty() ? BlockTypes::Refused : BlockTypes::Taken);
  if (!check.description("input", schedule.input)) return check.status();
  if (schedule.stages.empty() && !check_offloadable(check, context)) return check.status();

  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    const StageLink& link = *schedule.stages[i];
    if (const TypeFacts& type = facts_for(schedule.input_of(i).type); type.is_block() && !link.stage->reads_blocks()) {
      Checks own(link.stage->name());
      own.refuse({"in: ", type.name, " is a block type; put a `to` stage first"});
      return refusal_at(i, own.status());
    }
    const Result<TensorInfo> output = link.stage->infer(schedule.input_of(i), memory);
    if (!output.ok()) return refusal_at(i, output.status());
    if (Checks own(link.stage->name()); !note_needs(own, schedule, i)) return refusal_at(i, own.status());
    schedule.planned[i] = {link.stage->name(), *output, link.has_hint ? link.hint : context.target};
    const Status status = select_target(schedule.planned[i], operation_at(schedule, i), context);
    if (!status.ok()) return refusal_at(i, status);
  }
  return {};
}

/// Fills in `decodings`. A stage that chooses a type brings its loops, and those of the two commonest types are always
/// compiled. For any other, planning decodes a few elements one at a time.
QKERN_LAZY QKERN_COLD void find_decodings(Schedule& schedule) {
  const AnyDecoding* chosen = nullptr;
  for (std::size_t i = 0; i < schedule.decodings.size(); ++i) {
    const DataType type = schedule.input_of(i).type;
    if (i > 0) {
      const AnyDecoding* brought = schedule.stages[i - 1]->stage->output_decoding();
      if (brought != nullptr || schedule.input_of(i - 1).type != type) chosen = brought;
    }
    schedule.decodings[i] = type == DataType::Float32    ? any_decoding_for<DataType::Float32>()
                            : type == DataType::QAsymmU8 ? any_decoding_for<DataType::QAsymmU8>()
                            : chosen != nullptr          ? *chosen
                                                         : AnyDecoding{{scalar_codec_of(type).decode}};
  }
}

/// Extends a pass of one stage over its neighbours on the back end, and has that prepare them.
QKERN_COLD inline Status prepare_section(Pass& pass, const Schedule& schedule, const Backend& backend, Fusion fusion,
                                         PlanMemory& memory) {
  while (pass.last + 1 < schedule.planned.size() && schedule.planned[pass.last + 1].target == Target::OpenCl)
    ++pass.last;
  const std::span<Operation> operations = memory.array<Operation>(static_cast<Index>(pass.last + 1 - pass.first));
  for (std::size_t i = 0; i < operations.size(); ++i) operations[i] = operation_at(schedule, pass.first + i);
  auto& section = memory.make<Section>(Section{operations, fusion != Fusion::Off, nullptr, {}, nullptr});
  pass.section = &section;
  return backend.prepare(section, memory);
}

/// Numbers the stages of a pass. Each kernel of a section has its own number.
QKERN_COLD inline void number_stages(Schedule& schedule, const Pass& pass) {
  std::size_t stage = pass.first;
  int number = stage == 0 ? 0 : schedule.planned[stage - 1].pass;
  const std::size_t all = pass.last + 1 - pass.first;
  for (const std::size_t length : pass.section != nullptr ? pass.section->pass_lengths : std::span(&all, 1)) {
    ++number;
    for (std::size_t i = 0; i < length; ++i) schedule.planned[stage++].pass = number;
  }
}

/// Fills in `passes`, and the sizes of the workspace and its parts.
QKERN_LAZY QKERN_COLD Status cut_into_passes(Schedule& schedule, const Backend* backend, Fusion fusion,
                                             PlanMemory& memory) {
  const std::span<Pass> passes = memory.array<Pass>(std::ssize(schedule.stages));
  std::size_t count = 0;
  for (std::size_t first = 0; first < schedule.stages.size(); first = passes[count++].last + 1) {
    Pass& pass = passes[count] = {first, first, nullptr, nullptr, 1};
    if (schedule.planned[first].target == Target::OpenCl) {
      const Status status = prepare_section(pass, schedule, *backend, fusion, memory);
      if (!status.ok()) return refusal_at(first, status);
    } else if (fusion != Fusion::Off) {
      fuse_stages(pass, schedule, fusion, memory);
    }
    number_stages(schedule, pass);

    if (pass.last + 1 < schedule.stages.size()) {
      const TensorInfo& output = schedule.planned[pass.last].output;
      Index& buffer = schedule.buffer_bytes[count % 2];
      buffer = larger(buffer, aligned_size(bytes_for(output.element_count(), facts_for(output.type))));
    }
  }
  schedule.passes = passes.first(count);

  constexpr Index most = std::numeric_limits<std::ptrdiff_t>::max() / 4;
  if (larger(larger(schedule.buffer_bytes[0], schedule.buffer_bytes[1]), schedule.chain_bytes) > most) {
    return {StatusCode::InvalidArgument, "plan: the size of the workspace overflows"};
  }
  const Index bytes = schedule.buffer_bytes[0] + schedule.buffer_bytes[1] + schedule.chain_bytes;
  schedule.workspace_bytes = to_size(bytes == 0 ? 0 : bytes + workspace_alignment - 1);
  return {};
}

/// A chain converts each region's pixels by themselves, so regions that cover the input several times over are better
/// served by converting it once. Only a run knows which holds, so this plans the other way too.
QKERN_LAZY QKERN_COLD Status plan_for_sweeps(Schedule& schedule, const Backend* backend, Fusion fusion,
                                             PlanMemory& memory) {
  auto& other = memory.make<Schedule>(schedule);
  other.expects_sweep = true;
  bool differs = false;
  for (const Pass& pass : schedule.passes) {
    differs =
        differs || (pass.fused != nullptr && end_of_chain(other, pass.first) != end_of_chain(schedule, pass.first));
  }
  if (!differs) return {};
  other.planned = memory.copy(std::span<const PlannedStage>(schedule.planned));
  other.buffer_bytes = {};
  other.chain_bytes = 0;
  schedule.for_sweeps = &other;
  return cut_into_passes<Unused...>(other, backend, fusion, memory);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY QKERN_COLD Status make_schedule(Schedule& schedule, const StageLink* last, const Context& context,
                                            Fusion fusion, PlanMemory& memory) {
  const DefaultFloatMode mode;
  Index count = 0;
  for (const StageLink* link = last; link != nullptr; link = link->previous) ++count;
  schedule.stages = memory.array<const StageLink*>(count);
  schedule.planned = memory.array<PlannedStage>(count);
  schedule.decodings = memory.array<AnyDecoding>(count + 1);
  for (const StageLink* link = last; link != nullptr; link = link->previous) schedule.stages[to_size(--count)] = link;
  schedule.executor = context.executor;

  if (const Status status = infer_stages(schedule, context, memory); !status.ok()) return status;
  find_decodings(schedule);
  if (const Status status = cut_into_passes(schedule, context.backend, fusion, memory); !status.ok()) return status;
  return schedule.takes_places ? plan_for_sweeps(schedule, context.backend, fusion, memory) : Status();
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
