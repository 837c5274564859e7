#include "parts.hpp"

#include <qkern/advisor/json.hpp>

std::string json_text(const qkern::advisor::Report& report) { return qkern::advisor::to_json(report); }
