#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/kernels/debug/descriptor.hpp>
#include <qkern/kernels/debug/json_writer.hpp>

#include <cmath>
#include <iostream>

namespace qkern::inline QKERN_ISA::detail {

/// The code of a quantized element, and the value of any other.
inline double stored_value(const Input& in, const reference::Coordinates& at) {
  return in.type.quantized ? static_cast<double>(reference::load_code(in, at))
                           : static_cast<double>(reference::load(in, at));
}

inline void print_extremes(JsonWriter& json, const Input& in) {
  if (in.info.element_count() == 0) {
    json.raw(R"("min": null, "max": null)");
    return;
  }
  double least = std::nan("");
  double greatest = least;
  reference::for_each_element(in.info.shape, [&](const reference::Coordinates& at) {
    const double value = stored_value(in, at);
    if (value < least || is_nan(least)) least = value;
    if (value > greatest || is_nan(greatest)) greatest = value;
  });
  json.raw(R"("min": )").number(least).raw(R"(, "max": )").number(greatest);
}

inline void print_data(JsonWriter& json, const Input& in) {
  const Shape& shape = in.info.shape;
  const char* separator = "";
  if (in.info.element_count() == 0) json.raw("[]");
  reference::for_each_element(shape, [&](const reference::Coordinates& at) {
    json.raw(separator);
    for (int axis = shape.rank() - 1; axis >= 0 && at[axis] == 0; --axis) json.raw("[");
    json.number(stored_value(in, at));
    for (int axis = shape.rank() - 1; axis >= 0 && at[axis] == shape[axis] - 1; --axis) json.raw("]");
    separator = ", ";
  });
}

inline bool check_debug(Checks& check, const Debug& debug) {
  return (1 <= debug.digits && debug.digits <= 17) || check.refuse({"digits must be 1 to 17, but is ", debug.digits});
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_debug(const Input& in, const Debug& debug) {
  Checks check("debug");
  if (!check.input("in", in) || !check_debug(check, debug)) return check.status();

  std::ostream& stream = debug.stream != nullptr ? *debug.stream : std::cout;
  JsonWriter json(stream, debug.digits);
  json.raw(R"({ "layerGuid": )").integer(debug.guid).raw(R"(, "layerName": )").string(debug.name);
  json.raw(R"(, "outputSlot": )").integer(debug.slot).raw(R"(, "shape": [)");
  for (int axis = 0; axis < in.info.shape.rank(); ++axis)
    json.raw(axis > 0 ? ", " : "").integer(to_size(in.info.shape[axis]));
  print_extremes(json.raw("], "), in);
  print_data(json.raw(R"(, "data": )"), in);
  json.raw(" }\n");

  if (!stream.flush()) check.refuse({"stream: it could not be written"}, StatusCode::Unavailable);
  return check.status();
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
