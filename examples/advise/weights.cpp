#include "parts.hpp"

#include <qkern/advisor/patch.hpp>
#include <qkern/advisor/try_to_fit.hpp>
#include <qkern/advisor/weight_formats.hpp>

std::vector<qkern::advisor::LayerFormats> weight_formats(const qkern::advisor::Model& model) {
  return qkern::advisor::collect_weight_formats(model);
}

qkern::Result<qkern::advisor::Patch> patched_weights(const qkern::advisor::Model& model,
                                                     const qkern::advisor::PatchOptions& options) {
  return qkern::advisor::patch_weights(model, options);
}

std::vector<qkern::advisor::FitTrial> fit_trials(const qkern::advisor::Model& model,
                                                 const qkern::advisor::Compilation& given,
                                                 const qkern::advisor::Budget& budget,
                                                 const qkern::advisor::Compile& compile, bool may_patch) {
  return may_patch ? qkern::advisor::try_to_fit(model, given, budget, compile)
                   : qkern::advisor::try_to_fit(model, given, budget, compile, {});
}
