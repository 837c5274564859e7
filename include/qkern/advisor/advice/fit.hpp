// Advice on bringing a model under its budget.
#pragma once

#include <qkern/advisor/verdict.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline std::string label_of(const LiveTensor& tensor) {
  return tensor.is_weight_buffer ? "a buffer of weights" : "'" + shortened(tensor.name) + "'";
}

inline std::string cost_of(const FitTrial& trial, const Fit& fit) {
  const double growth = trial.cycles.value / fit.cycles.value - 1;
  return join({std::isnan(growth) ? ""
                                  : join({" That takes ", percent(std::fabs(growth)), growth < 0 ? " fewer" : " more",
                                          " cycles on the NPU."}),
               trial.changes_weights ? " It changes the weights, so check the accuracy." : ""});
}

/// The one that needs the least of a memory, or null if the model as it was given does.
inline const FitTrial* least_of(const Fit& fit, MemoryNeed FitTrial::* memory, const MemoryNeed& given) {
  const FitTrial* least = nullptr;
  for (const FitTrial& trial : fit.trials) {
    if ((trial.*memory).bytes.value < (least != nullptr ? least->*memory : given).bytes.value) least = &trial;
  }
  return least;
}

inline std::string still_over(const FitTrial* least, const MemoryNeed& need, const char* memory) {
  if (least == nullptr) return join({"The model must lose ", grouped(need.excess()), " bytes of ", memory, "."});
  return join({"Even with ", least->options, " it needs ", describe(need, memory), "."});
}

inline void advise_on_sram(const Fit& fit, std::vector<Advice>& advice) {
  const FitTrial* least = least_of(fit, &FitTrial::sram, fit.sram);
  const MemoryNeed& need = least != nullptr ? least->sram : fit.sram;
  if (need.excess() == 0) return;
  const SramPeak& peak = least != nullptr ? least->peak : fit.peak;
  std::string text = still_over(least, need, "SRAM");
  if (!peak.operators.empty() && !peak.tensors.empty()) {
    std::vector<std::string> tensors;
    for (const LiveTensor& tensor : peak.tensors)
      tensors.push_back(join({label_of(tensor), " (", cell(tensor.bytes), " bytes)"}));
    text += join(
        {" Shrink what is live at ", listed(peak.operators), ": ", in_words(tensors, 3), ". ",
         peak.tensors[0].is_float ? "Quantizing the floats does that." : "A smaller input or fewer channels do that."});
  }
  advice.push_back({"shrink_tensors", text, peak.operators});
}

inline void advise_on_flash(const Fit& fit, std::vector<Advice>& advice) {
  const FitTrial* least = least_of(fit, &FitTrial::flash, fit.flash);
  const MemoryNeed& need = least != nullptr ? least->flash : fit.flash;
  if (need.excess() == 0) return;
  advice.push_back({"shrink_model",
                    still_over(least, need, "flash") + (fit.has_float_weights ? " Quantize its float weights to int8."
                                                                              : " It needs fewer weights or layers.")});
}

inline void advise_on(const Fit& fit, std::vector<Advice>& advice) {
  if (!fit.trials.empty() && fit.trials.back().fits()) {
    const FitTrial& trial = fit.trials.back();
    advice.push_back({"fits_with", join({"With ", trial.options, " it fits: it needs ",
                                         describe_needs(trial.sram, trial.flash), ".", cost_of(trial, fit)})});
  } else if (fit.is_too_large()) {
    const std::size_t before = advice.size();
    advise_on_sram(fit, advice);
    advise_on_flash(fit, advice);
    if (advice.size() == before)
      advice.push_back({"shrink_model", "Each budget can be met, but no change that was tried meets both."});
  }
  if (!fit.sram.bytes.is_available()) return;
  advice.push_back(
      {"margin", join({"Leave a margin for the runtime: its code, stack and bookkeeping, and the variables and scratch "
                       "memory of operators on the CPU, are not counted.",
                       fit.has_nested_subgraphs ? " Of subgraphs that call each other, only the largest is." : ""})});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
