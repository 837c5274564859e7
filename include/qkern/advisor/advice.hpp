// Draws conclusions from what was collected. A remedy is given only for the operators that it would help.
#pragma once

#include <qkern/advisor/advice/fit.hpp>
#include <qkern/advisor/advice/pipeline.hpp>
#include <qkern/advisor/advice/placement.hpp>
#include <qkern/advisor/advice/speed.hpp>
#include <qkern/advisor/advice/weights.hpp>
#include <qkern/advisor/report.hpp>

#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// What the report's data suggest, section by section.
inline std::vector<Advice> advise(const Report& report) {
  std::vector<Advice> advice;
  if (report.compatibility) detail::advise_on(*report.compatibility, advice);
  if (report.fit) detail::advise_on(*report.fit, advice);
  if (report.performance) detail::advise_on(*report.performance, advice);
  if (report.weight_formats) detail::advise_on(*report.weight_formats, advice);
  if (report.optimization) detail::advise_on(*report.optimization, advice);
  if (report.weight_formats || report.optimization) {
    advice.push_back(
        {"accuracy",
         "Accuracy was not evaluated, and weight error does not predict it. Run both models on your validation set."});
  }
  return advice;
}

/// The same, for a pipeline.
inline std::vector<Advice> advise(const PipelineReport& report) {
  std::vector<Advice> advice;
  if (report.compatibility) detail::advise_on(*report.compatibility, advice);
  if (report.performance) detail::advise_on(*report.performance, advice);
  if (report.optimization) detail::advise_on(*report.optimization, advice);
  return advice;
}

}  // namespace qkern::inline QKERN_ISA::advisor
