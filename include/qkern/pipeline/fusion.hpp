// Decides which stages share a fused pass.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/pipeline/pass_cost.hpp>
#include <qkern/pipeline/schedule.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Whether there is a stage `i`, and a fused pass that starts at stage `first` could take it.
QKERN_COLD inline bool can_join(const Schedule& schedule, std::size_t first, std::size_t i) {
  const auto is_simple = [](const TensorInfo& info) {
    const TypeFacts& type = facts_for(info.type);
    return info.element_count() > 0 && !type.is_packed() && !type.is_block() && !is_blocked(info.quantization);
  };
  return i < schedule.planned.size() && schedule.planned[i].target == schedule.planned[first].target &&
         is_simple(schedule.input_of(i)) && is_simple(schedule.planned[i].output);
}

/// The chain takes the leading stages that have row makers, up to the last that has no other way to fuse.
QKERN_COLD inline std::size_t end_of_chain(const Schedule& schedule, std::size_t first) {
  constexpr std::size_t most_links = 8;  // Each reads from the one before it, on the stack.
  std::size_t end = first;
  bool is_light = true;
  bool computes_pixels = false;
  if (!is_simd(schedule.planned[first].target)) return end;
  for (std::size_t i = first; i < first + most_links && can_join(schedule, first, i); ++i) {
    const TensorInfo& in = schedule.input_of(i);
    const Stage& stage = *schedule.stages[i]->stage;
    RowUse use = stage.row_use(in);
    if (use == RowUse::Roams && schedule.expects_sweep && stage.needs(in) == Needs::Places) use = RowUse::Sweeps;
    if (use == RowUse::None || !RowChain::can_hold(in) || !RowChain::can_hold(schedule.planned[i].output)) break;
    if ((use == RowUse::Starts && i > first) || ((use == RowUse::Turns || use == RowUse::Roams) && !is_light)) break;
    if (use == RowUse::Sweeps && (computes_pixels || !is_light)) break;
    if (use != RowUse::Passes) end = i + 1;
    if (use == RowUse::MakesThenFuses) break;
    is_light = is_light && use != RowUse::Roams && use != RowUse::Sweeps && use != RowUse::Makes;
    computes_pixels = computes_pixels || use == RowUse::Starts;
  }
  return end;
}

/// Adds stage `i` to a pass whose chain ends at `chain_end`, or returns false.
QKERN_COLD inline bool add_stage(FusedPass& fused, const Schedule& schedule, std::size_t i, std::size_t chain_end) {
  const Stage& stage = *schedule.stages[i]->stage;
  const TensorInfo& in = schedule.input_of(i);
  const TensorInfo& out = schedule.planned[i].output;
  if (i >= chain_end) return fused.add(stage, in, out, schedule.decodings[i].elements);
  fused.add_to_chain(stage, in, out);
  return true;
}

/// Whether a chain converts or reads only the pixels that it needs. It is then always worth having.
QKERN_COLD inline bool spares_pixels(const Schedule& schedule, std::size_t first, std::size_t chain_end) {
  for (std::size_t i = first; i < chain_end; ++i) {
    const RowUse use = schedule.stages[i]->stage->row_use(schedule.input_of(i));
    if (use == RowUse::Starts || use == RowUse::Roams || use == RowUse::Sweeps) return true;
  }
  return false;
}

/// The input of the pass that starts at a stage, with the strides that a run is expected to have.
QKERN_COLD inline TensorInfo expected_input(const Schedule& schedule, std::size_t first) {
  TensorInfo strided = schedule.input;
  strided.strides = schedule.expected_strides;
  return first == 0 && Checks("plan").description("input", strided) ? strided : schedule.input_of(first);
}

/// Extends a pass of one stage over those that can be fused with it, as far as gains the most time.
QKERN_LAZY QKERN_COLD void fuse_stages(Pass& pass, Schedule& schedule, Fusion fusion, PlanMemory& memory) {
  constexpr std::size_t most_fruitless = 4;  // Stages that are tried beyond the best end. This keeps planning linear.
  const std::size_t first = pass.first;
  if (!can_join(schedule, first, first) || !can_join(schedule, first, first + 1)) return;
  const Target target = schedule.planned[first].target;
  const std::size_t chain_end = end_of_chain(schedule, first);
  const std::size_t least_end = spares_pixels(schedule, first, chain_end) ? chain_end : first + 1;
  const bool weighs = fusion == Fusion::On && is_simd(target);
  const TensorInfo in = expected_input(schedule, first);

  auto& fused = memory.make<FusedPass>(schedule.input_of(first), target, memory);
  std::size_t end = first;
  std::size_t tried = first;
  double saved = Layout(in).is_dense() ? 0 : times(in.element_count(), cost::strided_element);
  double best_gain = 0;
  for (; tried < end + most_fruitless && can_join(schedule, first, tried); ++tried) {
    const TensorInfo& from = schedule.input_of(tried);
    const TensorInfo& out = schedule.planned[tried].output;
    const Index transforms = std::ssize(fused.transforms());
    if (!add_stage(fused, schedule, tried, chain_end)) break;
    saved += tried < chain_end ? link_gain(schedule.stages[tried]->stage->row_use(from), from, out)
                               : kernel_time(from, out, std::ssize(fused.transforms()) - transforms);
    const double gain = weighs && tried > first ? saved - PassCost(fused, in, out).time() : 0;
    if (gain >= best_gain || tried < least_end) {
      end = tried + 1;
      best_gain = gain;
    }
    saved += handover_time(out);
  }
  if (end - first < 2) return;
  if (tried > end) {
    fused = FusedPass(schedule.input_of(first), target, memory);
    for (std::size_t i = first; i < end; ++i) add_stage(fused, schedule, i, chain_end);
  }

  const TensorInfo& out = schedule.input_of(end);
  fused.finish(out, first == 0 ? schedule.expected_strides : Dims{});
  // A chain may shrink its input a great deal, and its work then lies there.
  const Index work = out.element_count() + (fused.chain().empty() ? 0 : schedule.input_of(first).element_count() / 4);
  pass = {first, end - 1, &fused, nullptr, task_count(schedule.executor, out.element_count(), work)};
  schedule.chain_bytes = larger(schedule.chain_bytes, pass.tasks * fused.chain().workspace_bytes());
}

}  // namespace qkern::inline QKERN_ISA::detail
