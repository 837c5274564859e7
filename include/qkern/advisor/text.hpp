// A report, for people.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/advice.hpp>
#include <qkern/advisor/text/model.hpp>
#include <qkern/advisor/text/pipeline.hpp>
#include <qkern/advisor/text/weights.hpp>
#include <qkern/advisor/verdict.hpp>

#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

inline std::string section(const std::vector<Advice>& all) {
  std::string text = all.empty() ? "" : "\nAdvice\n";
  for (const Advice& advice : all) text += "  - " + printable(advice.text) + '\n';
  return text;
}

}  // namespace detail

/// The verdict, aligned tables, and then the advice. Nothing in a model can put a control character in it.
inline std::string to_text(const Report& report, Verbosity verbosity = Verbosity::Summary) {
  using namespace detail;
  std::string text = printable(report.model) + " on " + report.target.name + '\n';
  for (const std::string& sentence : verdict(report)) text += printable(sentence) + '\n';
  for (const std::string& warning : all_warnings(report)) text += "Warning: " + printable(warning) + ".\n";
  if (report.compatibility) text += section(*report.compatibility, verbosity);
  if (report.fit) text += section(*report.fit, verbosity);
  if (report.performance) text += section(*report.performance, verbosity);
  if (report.weight_formats) text += section(*report.weight_formats);
  if (report.optimization) text += section(*report.optimization);
  return text + section(advise(report));
}

/// The same, for a pipeline.
inline std::string to_text(const PipelineReport& report) {
  using namespace detail;
  std::string text = "Pipeline\n";
  if (report.compatibility) text += section(*report.compatibility);
  if (report.performance) text += section(*report.performance);
  if (report.optimization) text += section(*report.optimization);
  return text + section(advise(report));
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
