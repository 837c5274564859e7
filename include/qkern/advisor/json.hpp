// A report, for programs. It needs nlohmann_json.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/advice.hpp>
#include <qkern/advisor/json/model.hpp>
#include <qkern/advisor/json/pipeline.hpp>

#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// The JSON's `schema_version`. It rises when a field is removed or changes its meaning, but not when one is added.
inline constexpr int json_schema_version = 2;

namespace detail {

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
  root["verdict"] = verdict(report);
  root["warnings"] = all_warnings(report);
  if (report.compatibility) add_section(root, *report.compatibility);
  if (report.fit) add_section(root, *report.fit);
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
