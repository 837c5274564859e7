// A report, for programs. It needs nlohmann_json.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/advice.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// The JSON's `schema_version`. It rises when a field is removed or changes its meaning, but not when one is added.
inline constexpr int json_schema_version = 1;

namespace detail {

using Json = nlohmann::ordered_json;

inline Json json_of(const Figure& figure) {
  if (!figure.is_available()) return {{"status", "unavailable"}, {"reason", figure.reason}};
  const bool is_whole = std::fabs(figure.value) < 0x1p53 && figure.value == std::floor(figure.value);
  return is_whole ? Json(static_cast<std::int64_t>(figure.value)) : Json(figure.value);
}

inline Json json_of(const Change& figure) {
  return {{"original", json_of(figure.original)},
          {"optimized", json_of(figure.optimized)},
          {"improvement", json_of(figure.improvement)}};
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline void add_error(Json& json, const Distortion& error) {
  json["sqnr_db"] = error.sqnr_db;  // The library writes infinity as null.
  json["max_error"] = error.max_error;
}

inline Json identity_of(const OperatorInfo& op) {
  Json json = {{"index", op.index}, {"subgraph", op.subgraph}, {"type", op.type}};
  if (op.type == "CUSTOM") json["custom_code"] = op.custom_code;
  json["name"] = op.name;
  return json;
}

inline void add_section(Json& root, const Compatibility& found) {
  Json& operators = root["operators"] = Json::array();
  for (const OperatorPlacement& op : found.operators) {
    Json& json = operators.emplace_back(identity_of(op));
    json["macs"] = op.macs;
    json["macs_counted"] = op.is_counted;
    json["placement"] = name(op.placement);
    json["reasons"] = op.reasons;
  }
  Json& json = root["compatibility"];
  json["source"] = found.is_from_vela ? "vela" : "rules";
  if (found.is_from_vela) json["vela_version"] = text_or_null(found.vela_version);
  for (const Placement placement : {Placement::Npu, Placement::Cpu, Placement::Unchecked}) {
    json[name(placement)] = found.count(placement);
  }
  json["cpu_mac_share"] = json_of(found.mac_share(Placement::Cpu));
  json["switches"] = json_of(found.switches);
  json["refused_by_vela"] = found.is_refused_by_vela;
}

inline void add_section(Json& root, const Performance& found) {
  Json& json = root["performance"];
  json["macs"] = found.macs;
  json["uncounted_operators"] = found.uncounted_operators;
  json["weight_bytes"] = found.weight_bytes;
  json["peak_activation_bytes"] = found.peak_activation_bytes;
  json["vela_version"] = text_or_null(found.vela_version);
  json["cycles"] = json_of(found.npu.cycles);
  json["seconds"] = json_of(found.npu.seconds);
  if (found.cpu_operators > 0) json["cpu_cycles"] = json_of(cpu_cycles());
  json["sram_bytes"] = json_of(found.npu.sram_bytes);
  json["dram_bytes"] = json_of(found.npu.dram_bytes);
  json["flash_bytes"] = json_of(found.npu.flash_bytes);
  Json& layers = json["layers"] = Json::array();
  for (const LayerPerformance& layer : found.layers) {
    Json& entry = layers.emplace_back(identity_of(layer));
    entry["macs"] = layer.macs;
    entry["macs_counted"] = layer.is_counted;
    entry["weight_bytes"] = layer.weight_bytes;
    entry["cycles"] = json_of(layer.cycles);
    entry["npu_cycles"] = json_of(layer.npu_cycles);
    entry["memory_cycles"] = json_of(layer.memory_cycles);
    entry["mac_use"] = json_of(layer.mac_use);
  }
}

inline void add_section(Json& root, const std::vector<LayerFormats>& found) {
  Json& layers = root["weight_formats"] = Json::array();
  for (const LayerFormats& layer : found) {
    Json& entry = layers.emplace_back(identity_of(layer));
    entry["stored_type"] = layer.stored_type;
    entry["weights"] = layer.weights;
    entry["stored_bytes"] = layer.stored_bytes;
    Json& formats = entry["formats"] = layer.formats.empty() ? json_of(unavailable(layer.reason)) : Json::array();
    for (const WeightFormat& format : layer.formats) {
      Json& json = formats.emplace_back();
      json["type"] = join({"int", format.bits});
      json["granularity"] = name(format.granularity);
      json["packed_bytes"] = format.packed_bytes;
      add_error(json, format.error);
    }
  }
}

inline void add_section(Json& root, const Optimization& found) {
  Json& json = root["optimization"];
  json["prune"] = found.patch.options.prune;
  json["clusters"] = found.patch.options.clusters;
  json["accuracy"] = "not evaluated";
  add_error(json, found.patch.error);
  json["vela_version"] = text_or_null(found.vela_version);
  json["cycles"] = json_of(found.cycles);
  json["sram_bytes"] = json_of(found.sram_bytes);
  json["dram_bytes"] = json_of(found.dram_bytes);
  json["flash_bytes"] = json_of(found.flash_bytes);
  Json& layers = json["layers"] = Json::array();
  for (const PatchedLayer& layer : found.patch.layers) {
    Json& entry = layers.emplace_back(identity_of(layer));
    entry["weights"] = layer.weights;
    entry["zeros"] = layer.zeros;
    entry["distinct_codes"] = layer.distinct_codes;
    add_error(entry, layer.error);
  }
}

inline void add_section(Json& root, const PipelineCompatibility& found) {
  root["target"] = qkern::name(found.target);
  Json& stages = root["stages"] = Json::array();
  for (const StagePlacement& stage : found.stages) {
    Json& json = stages.emplace_back();
    json["name"] = stage.name;
    json["target"] = qkern::name(stage.target);
    json["group"] = stage.group;
    json["reason"] = text_or_null(stage.reason);
  }
}

inline void add_section(Json& root, const PipelinePerformance& found) {
  Json& json = root["performance"];
  json["seconds"] = found.seconds;
  json["workspace_bytes"] = found.workspace_bytes;
  Json& groups = json["groups"] = Json::array();
  for (const GroupTime& group : found.groups) {
    Json& entry = groups.emplace_back();
    entry["first_stage"] = group.first_stage;
    entry["last_stage"] = group.last_stage;
    entry["names"] = group.names;
    entry["target"] = qkern::name(group.target);
    entry["bytes"] = group.bytes;
    entry["seconds"] = group.seconds;
  }
}

inline void add_section(Json& root, const PipelineOptimization& found) {
  Json& json = root["optimization"];
  json["bytes"] = found.bytes;
  Json& trials = json["trials"] = Json::array();
  for (const Trial& trial : found.trials) {
    Json& entry = trials.emplace_back();
    entry["change"] = describe(trial);
    entry["seconds"] = json_of(trial.seconds);
    if (!trial.error) continue;
    entry["bytes"] = trial.bytes;
    add_error(entry, *trial.error);
  }
}

inline std::string finish(Json& root, const std::vector<Advice>& all) {
  Json& list = root["advice"] = Json::array();
  for (const Advice& advice : all) {
    list.push_back({{"kind", advice.kind}, {"text", advice.text}, {"operators", advice.operators}});
  }
  return root.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace detail

/// The report and its advice as one JSON object, in ASCII. Malformed UTF-8 in a name becomes U+FFFD.
inline std::string to_json(const Report& report) {
  using namespace detail;
  Json root;
  root["schema_version"] = json_schema_version;
  root["model"] = report.model;
  root["target"] = report.target.name;
  root["warnings"] = all_warnings(report);
  if (report.compatibility) add_section(root, *report.compatibility);
  if (report.performance) add_section(root, *report.performance);
  if (report.weight_formats) add_section(root, *report.weight_formats);
  if (report.optimization) add_section(root, *report.optimization);
  return finish(root, advise(report));
}

/// The same, for a pipeline.
inline std::string to_json(const PipelineReport& report) {
  using namespace detail;
  Json root;
  root["schema_version"] = json_schema_version;
  if (report.compatibility) add_section(root, *report.compatibility);
  if (report.performance) add_section(root, *report.performance);
  if (report.optimization) add_section(root, *report.optimization);
  return finish(root, advise(report));
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
