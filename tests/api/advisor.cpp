#include <qkern/advisor/advice.hpp>
#include <qkern/advisor/json.hpp>
#include <qkern/advisor/patch.hpp>
#include <qkern/advisor/pipeline.hpp>
#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/text.hpp>
#include <qkern/advisor/vela.hpp>
#include <qkern/advisor/weight_formats.hpp>

#include "pin.hpp"

namespace pin::advice {

using namespace qkern;
using namespace qkern::advisor;

using Text = std::string;
using Texts = std::vector<std::string>;

void models(const Model& model, const std::filesystem::path& path, const OperatorInfo& op) {
  static_assert(max_model_bytes >= std::size_t{1} << 30);
  are<Result<Model>>(read_model(path), read_model(model.bytes()));
  are<Status>(write_model(model, path));
  are<Texts>(model.warnings());
  are<int>(op.index, op.subgraph);
  are<Text>(op.type, op.custom_code, printable(op.name));

  const NpuTarget target = *parse_npu_target(all_npu_targets[0].name);
  are<const char*>(target.system_config, target.memory_mode);
  are<int>(target.macs_per_cycle);
  are<bool>(target.has_native_rules);
}

void figures(const Change& change, const Distortion& error, const NpuEstimate& npu) {
  are<Figure>(change.original, change.optimized, change.improvement, npu.cycles, npu.seconds, npu.sram_bytes,
              npu.dram_bytes, npu.flash_bytes);
  are<double>(npu.cycles.value, error.sqnr_db, error.max_error);
  are<Text>(npu.cycles.reason);
  are<bool>(npu.cycles.is_available());
}

void compiling(const Model& model, const NpuTarget& target, const std::atomic<bool>& stop) {
  const Compilation result =
      compile_with_vela(model, target, VelaOptions{.program = "vela", .time_limit = 1, .stop = &stop});
  const CompiledOperator& op = result.operators[0];
  are<NpuTarget>(result.target);
  are<NpuEstimate>(result.estimate);
  are<Text>(result.vela_version, result.failure, op.reason);
  are<bool>(op.is_on_cpu);
  are<double>(op.cycles, op.npu_cycles, op.memory_cycles, op.macs);
}

void compatibility(const Model& model, const Compilation& compilation) {
  static_assert(count_up(Placement::Npu, Placement::Cpu, Placement::Unchecked));
  const Compatibility found = collect_compatibility(model, compilation);
  const OperatorPlacement& op = found.operators[0];
  are<Compatibility>(collect_compatibility(model, compilation.target));
  are<bool>(found.is_from_vela, found.is_refused_by_vela, op.is_counted, op.has_floats);
  are<Text>(found.vela_version);
  are<Index>(found.count(op.placement), op.macs);
  are<Figure>(found.mac_share(op.placement), found.switches);
  are<const char*>(name(op.placement));
  are<Texts>(op.reasons);
}

void performance(const Model& model, const Compilation& compilation) {
  const Performance found = collect_performance(model, compilation);
  const LayerPerformance& layer = found.layers[0];
  are<Index>(found.macs, found.uncounted_operators, found.weight_bytes, found.peak_activation_bytes,
             found.cpu_operators, layer.macs, layer.weight_bytes);
  are<Text>(found.vela_version);
  are<NpuEstimate>(found.npu);
  are<bool>(layer.is_counted);
  are<Figure>(layer.cycles, layer.npu_cycles, layer.memory_cycles, layer.mac_use);
}

void weight_formats(const Model& model) {
  static_assert(count_up(Granularity::Tensor, Granularity::Channel, Granularity::Block) && weight_block_size == 32);
  const LayerFormats layer = collect_weight_formats(model)[0];
  const WeightFormat& format = layer.formats[0];
  are<Text>(layer.stored_type, layer.reason);
  are<Index>(layer.weights, layer.stored_bytes, format.packed_bytes);
  are<int>(format.bits);
  are<const char*>(name(format.granularity));
  are<Distortion>(format.error);
}

void optimization(const Model& model, const Compilation& before, const Compilation& after) {
  const Patch patch = *patch_weights(model, {.prune = 0.5, .clusters = 16});
  const Optimization found = collect_optimization(patch.summary, before, after);
  const PatchSummary& summary = found.patch;
  const PatchedLayer& layer = summary.layers[0];
  are<Model>(patch.model);
  are<PatchOptions>(summary.options);
  are<Texts>(summary.warnings);
  are<Distortion>(summary.error, layer.error);
  are<Index>(layer.weights, layer.zeros);
  are<int>(layer.distinct_codes);
  are<Text>(found.vela_version);
  are<Change>(found.cycles, found.sram_bytes, found.dram_bytes, found.flash_bytes);
}

void pipelines(const Pipeline& pipeline, const AnyConstView& sample, const Context& context) {
  const Timing timing{.least_runs = 1, .least_seconds = 0};
  const PipelineCompatibility places = *collect_compatibility(pipeline, context);
  const PipelinePerformance times = *collect_performance(pipeline, sample, context, timing);
  const PipelineOptimization changes = *collect_optimization(pipeline, sample, context, timing);
  const StagePlacement& stage = places.stages[0];
  const GroupTime& group = times.groups[0];
  const Trial& trial = changes.trials[0];
  static_assert(count_up(Trial::Kind::FusionOff, Trial::Kind::NarrowInput, Trial::Kind::NarrowOutput));
  are<Target>(places.target, stage.target, group.target);
  are<Text>(stage.name, stage.reason, group.names);
  are<int>(stage.group, group.first_stage, group.last_stage);
  are<double>(times.seconds, group.seconds);
  are<std::size_t>(times.workspace_bytes, group.bytes, changes.bytes, trial.bytes);
  are<Trial::Kind>(trial.kind);
  are<DataType>(trial.type);
  are<Change>(trial.seconds);
  are<std::optional<Distortion>>(trial.error);
}

void reports() {
  static_assert(json_schema_version >= 1);
  const Report model{.model = "",
                     .target = {},
                     .warnings = {},
                     .compatibility = {},
                     .performance = {},
                     .weight_formats = {},
                     .optimization = {}};
  const PipelineReport pipeline{.compatibility = {}, .performance = {}, .optimization = {}};
  are<Text>(to_text(model), to_text(pipeline), to_json(model), to_json(pipeline));
  are<std::vector<Advice>>(advise(model), advise(pipeline),
                           std::vector{Advice{.kind = "", .text = "", .operators = {}}});
}

}  // namespace pin::advice
