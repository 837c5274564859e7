// The few sentences that a report leads with.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/causes.hpp>
#include <qkern/advisor/report.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

inline std::string where_it_runs(const Compatibility& found, const std::vector<Cause>& causes) {
  if (!causes.empty() && causes[0].obstacle == Obstacle::OtherTarget) return "It does not run on this target.";
  if (found.is_refused_by_vela) return "Vela does not compile this model, so none of it runs on the NPU.";
  const Index all = std::ssize(found.operators);
  const Index on_npu = found.count(Placement::Npu);
  const Index unchecked = found.count(Placement::Unchecked);
  if (all == 0) return "It has no operators.";
  if (on_npu == all) return "Every operator runs on the NPU.";
  if (on_npu + unchecked == 0) return "No operator runs on the NPU.";
  if (on_npu == 0) return "No operator is known to run on the NPU.";
  const Figure share = found.mac_share(Placement::Npu);
  return join({"The NPU runs ", on_npu, " of ", counted(all, "operator"),
               share.is_available() ? ", with " + percent(share.value) + " of the MACs" : "",
               unchecked > 0 ? join({", and ", unchecked, unchecked == 1 ? " is" : " are", " unchecked"}) : "", "."});
}

inline std::string main_cause(const Compatibility& found, const std::vector<Cause>& causes) {
  const auto stops_vela = [](const OperatorPlacement& op) {
    return !op.reasons.empty() && chief_reason(op).ends_with(stops_vela_mark);
  };
  if (found.is_refused_by_vela && std::none_of(found.operators.begin(), found.operators.end(), stops_vela)) {
    return "The cause: " + found.vela_failure + ".";
  }
  if (causes.empty()) return "";
  return join({"The main cause, for ", counted(causes[0].operators.size(), "operator"), ": ", causes[0].text, "."});
}

/// "51,840 bytes of SRAM (10,880 over the budget)".
inline std::string describe(const MemoryNeed& need, const char* memory) {
  std::string bytes = join({grouped(need.bytes.value), " bytes of ", memory});
  if (!need.budget) return bytes;
  const double spare = static_cast<double>(*need.budget) - need.bytes.value;
  return join({bytes, " (", grouped(std::fabs(spare)), spare < 0 ? " over the budget)" : " to spare)"});
}

inline std::string describe_needs(const MemoryNeed& sram, const MemoryNeed& flash) {
  std::vector<std::string> parts;
  if (sram.bytes.is_available()) parts.push_back(describe(sram, "SRAM"));
  if (flash.bytes.is_available()) parts.push_back(describe(flash, "flash"));
  return in_words(parts);
}

inline std::string whether_it_fits(const Fit& fit) {
  const std::string needs = describe_needs(fit.sram, fit.flash);
  if (fit.is_too_large()) return "It does not fit: it needs " + needs + ".";
  if (!fit.fits() || needs.empty()) {
    return "Whether it fits is not known: " + (fit.sram.bytes.is_available() ? fit.flash : fit.sram).bytes.reason + ".";
  }
  return (fit.sram.budget || fit.flash.budget ? "It fits: it needs " : "It needs ") + needs + ".";
}

inline std::string how_long_it_takes(const Performance& found) {
  if (!found.npu.cycles.is_available() || !found.npu.seconds.is_available()) return "";
  return join({"The NPU takes about ", milliseconds(found.npu.seconds.value), ", or ", grouped(found.npu.cycles.value),
               " cycles", found.cpu_operators > 0 ? ", and the CPU's time comes on top." : "."});
}

}  // namespace detail

/// The report's answers, in a sentence each: where the model runs and why, whether it fits, and how long it takes.
inline std::vector<std::string> verdict(const Report& report) {
  using namespace detail;
  std::vector<std::string> sentences;
  if (report.compatibility) {
    const std::vector<Cause> causes = find_causes(*report.compatibility);
    sentences = {where_it_runs(*report.compatibility, causes), main_cause(*report.compatibility, causes)};
  }
  if (report.fit) sentences.push_back(whether_it_fits(*report.fit));
  if (report.performance) sentences.push_back(how_long_it_takes(*report.performance));
  std::erase(sentences, "");
  return sentences;
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
