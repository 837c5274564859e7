// The JSON of the sections on a model.
#pragma once

#include <qkern/advisor/causes.hpp>
#include <qkern/advisor/json/values.hpp>
#include <qkern/advisor/report.hpp>

#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline Json identity_of(const OperatorInfo& op) {
  Json json = {{"index", op.index}, {"subgraph", op.subgraph}, {"type", op.type}};
  if (op.type == "CUSTOM") json["custom_code"] = op.custom_code;
  json["name"] = op.name;
  if (op.is_start_up) json["at_start_up"] = true;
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
  json["vela_version"] = text_or_null(found.vela_version);
  json["vela_failure"] = text_or_null(found.vela_failure);
  for (const Placement placement : {Placement::Npu, Placement::Cpu, Placement::Unchecked}) {
    json[name(placement)] = found.count(placement);
  }
  json["cpu_mac_share"] = json_of(found.mac_share(Placement::Cpu));
  json["switches"] = json_of(found.switches);
  json["refused_by_vela"] = found.is_refused_by_vela;
  Json& causes = json["causes"] = Json::array();
  for (const Cause& cause : find_causes(found)) {
    Json& entry = causes.emplace_back();
    entry["kind"] = name(cause.obstacle);
    entry["text"] = cause.text;
    entry["operators"] = cause.operators;
    entry["macs"] = cause.macs;
  }
}

inline void add_section(Json& root, const Fit& fit) {
  const auto budget_of = [](const MemoryNeed& need) { return need.budget ? Json(*need.budget) : Json(); };
  const bool has_budget = fit.sram.budget || fit.flash.budget;
  Json& json = root["fit"];
  json["fits"] = fit.is_too_large() || (has_budget && fit.fits()) ? Json(fit.fits()) : Json();
  json["vela_version"] = text_or_null(fit.vela_version);
  json["system_config"] = fit.system_config;
  json["memory_mode"] = fit.memory_mode;
  json["sram_bytes"] = json_of(fit.sram.bytes);
  json["sram_budget"] = budget_of(fit.sram);
  json["flash_bytes"] = json_of(fit.flash.bytes);
  json["flash_budget"] = budget_of(fit.flash);
  json["dram_bytes"] = json_of(fit.dram_bytes);
  json["model_in_sram"] = fit.has_model_in_sram;
  json["peak_operators"] = fit.peak.operators;
  Json& tensors = json["peak_tensors"] = Json::array();
  for (const LiveTensor& tensor : fit.peak.tensors) {
    Json& entry = tensors.emplace_back();
    entry["name"] = tensor.name;
    entry["bytes"] = tensor.bytes;
    entry["weight_buffer"] = tensor.is_weight_buffer;
  }
  Json& layers = json["layers"] = Json::array();
  for (const LayerSram& layer : fit.layers)
    layers.emplace_back(identity_of(layer))["sram_bytes"] = json_of(layer.sram_bytes);
  Json& trials = json["trials"] = Json::array();
  for (const FitTrial& trial : fit.trials) {
    Json& entry = trials.emplace_back();
    entry["options"] = trial.options;
    entry["fits"] = trial.fits();
    entry["sram_bytes"] = json_of(trial.sram.bytes);
    entry["flash_bytes"] = json_of(trial.flash.bytes);
    entry["cycles"] = json_of(trial.cycles);
  }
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

}  // namespace qkern::inline QKERN_ISA::advisor::detail
