// Advice on smaller weights.
#pragma once

#include <qkern/advisor/advice/conclusion.hpp>
#include <qkern/advisor/optimization.hpp>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

inline void advise_on(const std::vector<LayerFormats>& layers, std::vector<Advice>& advice) {
  double stored = 0;
  double packed = 0;
  const LayerFormats* worst = nullptr;
  for (const LayerFormats& layer : layers) {
    if (layer.formats.empty()) continue;
    const WeightFormat& blocked = layer.formats.back();
    stored += static_cast<double>(layer.stored_bytes);
    packed += static_cast<double>(blocked.packed_bytes);
    if (worst == nullptr || blocked.error.sqnr_db < worst->formats.back().error.sqnr_db) worst = &layer;
  }
  if (worst == nullptr || packed >= stored || std::isinf(worst->formats.back().error.sqnr_db)) return;
  advice.push_back({"weight_formats",
                    join({"As int4 in blocks, the weights would take ", percent(packed / stored),
                          " of their bytes, and operator ", worst->index, " would suffer most, at ",
                          fixed(worst->formats.back().error.sqnr_db, 1), " dB. Vela takes only 8-bit weights."}),
                    {worst->index}});
}

inline void advise_on(const Optimization& found, std::vector<Advice>& advice) {
  std::string effects;
  for (const auto& [what, figure] :
       {std::pair{"cycles", &found.cycles}, {"flash", &found.flash_bytes}, {"DRAM", &found.dram_bytes}}) {
    const Figure& gain = figure->improvement;
    if (!gain.is_available()) continue;
    effects += join({effects.empty() ? "" : ", and ", gain.value < 0 ? "adds " : "saves ",
                     percent(std::fabs(gain.value)), " of the ", what});
  }
  if (effects.empty()) {
    advice.push_back({"no_gain_estimate", join({"The gain is not known: ", found.cycles.improvement.reason, "."})});
  } else {
    advice.push_back({"gain", join({"The patch ", effects, "."})});
  }
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
