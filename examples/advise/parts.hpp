// The parts of the advisor that are slow to compile. They have files of their own, so that they build side by side.
#pragma once

#include <qkern/advisor/report.hpp>

#include <string>
#include <vector>

std::vector<qkern::advisor::LayerFormats> weight_formats(const qkern::advisor::Model& model);
qkern::Result<qkern::advisor::Patch> patched_weights(const qkern::advisor::Model& model,
                                                     const qkern::advisor::PatchOptions& options);
std::vector<qkern::advisor::FitTrial> fit_trials(const qkern::advisor::Model& model,
                                                 const qkern::advisor::Compilation& given,
                                                 const qkern::advisor::Budget& budget,
                                                 const qkern::advisor::Compile& compile, bool may_patch);
std::string json_text(const qkern::advisor::Report& report);
