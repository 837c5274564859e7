// The JSON of the sections on a pipeline.
#pragma once

#include <qkern/advisor/json/values.hpp>
#include <qkern/advisor/pipeline_report.hpp>

namespace qkern::inline QKERN_ISA::advisor::detail {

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

}  // namespace qkern::inline QKERN_ISA::advisor::detail
