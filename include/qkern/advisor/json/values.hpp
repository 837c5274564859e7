// The JSON of figures and errors.
#pragma once

#include <qkern/advisor/figure.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <string>

namespace qkern::inline QKERN_ISA::advisor::detail {

using Json = nlohmann::ordered_json;

inline Json json_of(const Figure& figure) {
  if (!figure.is_available()) return {{"status", "unavailable"}, {"reason", figure.reason}};
  const bool is_whole = std::fabs(figure.value) < 0x1p53 && figure.value == std::floor(figure.value);
  return is_whole ? Json(static_cast<std::int64_t>(figure.value)) : Json(figure.value);
}

inline Json json_of(const Change& figure) {
  return {{"original", json_of(figure.original)},
          {"optimized", json_of(figure.optimized)},
          {"improvement", json_of(figure.improvement)}};
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline void add_error(Json& json, const Distortion& error) {
  json["sqnr_db"] = error.sqnr_db;  // The library writes infinity as null.
  json["max_error"] = error.max_error;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
